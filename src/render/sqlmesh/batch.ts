import { ceilTo } from '../../time/calendar.js';
import type { Interval } from '../../time/intervals.js';
import type { Scope } from '../scope.js';

/** The time that this render is for: the batch, or without one all that the model covers so far. */
export function windowOf({ options, subject, context, reading }: Scope): Interval {
  reading.batch = true;
  if (options.window) return options.window;
  const build = subject.model?.build;
  const slicing = build?.kind === 'incremental' ? build.slicing : undefined;
  return { startMs: slicing?.beginMs ?? 0, endMs: ceilTo(slicing?.unit ?? 'day', context.nowMs) };
}

export function executionMs({ context, reading }: Scope): number {
  reading.clock = true;
  return context.nowMs;
}

/** The instant behind one of the time variables. */
export function boundMsOf(scope: Scope, variable: string): number {
  if (variable.startsWith('start_')) return windowOf(scope).startMs;
  return variable.startsWith('end_') ? windowOf(scope).endMs : executionMs(scope);
}
