import { HOUR_MS } from '../../../time/calendar.js';
import { InputError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import { parseDuration, parseInstant } from '../../../time/time-text.js';

export interface PeriodOptions {
  readonly last?: string;
  readonly start?: string;
  readonly end?: string;
}

const EXAMPLES = 'write --last 30d, or --start 2026-03-01 --end 2026-04-01';

/** Unless its bounds are given, it is whole hours, since that is how Snowflake meters. */
export function periodOf({ last, start, end }: PeriodOptions, nowMs: number): Interval {
  const read = (flag: string, text: string, parse: (text: string) => number | undefined) => {
    const value = parse(text);
    if (value !== undefined) return value;
    throw new InputError(`${flag} cannot be "${text}"`, { hint: EXAMPLES });
  };
  if (last !== undefined && start !== undefined) {
    throw new InputError('--last and --start both say where the period starts', { hint: EXAMPLES });
  }
  const nextHourMs = (Math.floor(nowMs / HOUR_MS) + 1) * HOUR_MS;
  const endMs = end === undefined ? nextHourMs : read('--end', end, parseInstant);
  const startMs =
    start === undefined
      ? Math.max(0, endMs - read('--last', last ?? '7d', parseDuration))
      : read('--start', start, parseInstant);
  if (startMs < endMs) return { startMs, endMs };
  throw new InputError('the period must end after it starts', { hint: EXAMPLES });
}
