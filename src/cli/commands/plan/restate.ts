import { DAY_MS } from '../../../time/calendar.js';
import { InputError } from '../../../base/errors.js';
import { isoInstant, parseInstant, shortInstant } from '../../../time/time-text.js';
import type { ExecutionInput } from '../../../runner/index.js';

export interface RestateOptions {
  readonly restateModel?: readonly string[];
  readonly select?: readonly string[];
  readonly start?: string;
  readonly end?: string;
}

const EXAMPLE = 'tidemark plan --restate-model MODEL --start 2026-03-01 --end 2026-03-07';

/** SQLMesh's spelling of a backfill, as a backfill's input. Without an end, it reaches to now. */
export function restatement(options: RestateOptions, nowMs: number): ExecutionInput {
  const { restateModel, select, start, end } = options;
  if ((restateModel ?? start ?? end) === undefined) return {};
  if (restateModel === undefined) {
    throw new InputError('--start and --end go with --restate-model', {
      hint: `write ${EXAMPLE}, or narrow a run with --event-time-start and --event-time-end`,
    });
  }
  if (select !== undefined) {
    throw new InputError('--restate-model and --select both name the models', {
      hint: 'leave --select out: --restate-model takes several models, and selectors too',
    });
  }
  if (start === undefined) {
    throw new InputError('--restate-model needs --start', {
      hint: `write ${EXAMPLE}, or redo all of it with --select MODEL --full-refresh`,
    });
  }
  const until = end === undefined ? isoInstant(nowMs) : through(end);
  if ((parseInstant(start) ?? NaN) >= (parseInstant(until) ?? NaN)) {
    const limit = end === undefined ? 'now' : `--end ${end}`;
    throw new InputError(`there is no time from --start ${start} to ${limit}`, {
      hint: 'start earlier; for one day, give its date as both --start and --end',
    });
  }
  return { select: restateModel, start, end: until };
}

/** A date alone includes that day. What is no date is left for the backfill to refuse. */
function through(end: string): string {
  const dayMs = /^\d{4}-\d\d-\d\d$/.test(end.trim()) ? parseInstant(end) : undefined;
  return dayMs === undefined ? end : shortInstant(dayMs + DAY_MS);
}
