import { ceilTo } from '../../time/calendar.js';
import type { Interval } from '../../time/intervals.js';
import type { RenderScope } from '../scope.js';

/** The time that this render is for: the batch, or without one all that the model covers so far. */
export function windowOf({ options, subject, context, reading }: RenderScope): Interval {
  reading.batch = true;
  if (options.window) return options.window;
  const build = subject.model?.build;
  const batching = build?.kind === 'incremental' ? build.slicing : undefined;
  return { startMs: batching?.beginMs ?? 0, endMs: ceilTo(batching?.unit ?? 'day', context.nowMs) };
}

export function executionMs({ context, reading }: RenderScope): number {
  reading.clock = true;
  return context.nowMs;
}

/** The instant behind one of the time variables. */
export function boundMsOf(scope: RenderScope, variable: string): number {
  if (variable.startsWith('start_')) return windowOf(scope).startMs;
  return variable.startsWith('end_') ? windowOf(scope).endMs : executionMs(scope);
}
