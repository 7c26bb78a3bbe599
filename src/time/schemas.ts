import * as z from 'zod/mini';
import { number, schemaOf, text } from '../base/schema.js';
import type { Unit } from './calendar.js';
import type { ChangeLog, Seen } from './change-log.js';
import type { Interval } from './intervals.js';

export const interval = schemaOf<Interval>()(() => z.object({ startMs: number, endMs: number }));

export const intervals = z.array(interval);

export const unit = schemaOf<Unit>()(() =>
  z.enum(['five_minute', 'quarter_hour', 'half_hour', 'hour', 'day', 'week', 'month', 'year']),
);

export const seenFields = { birth: text, version: number };

export const seen = schemaOf<Seen>()(() => z.object(seenFields));

export const changeLog = schemaOf<ChangeLog>()(() =>
  z.array(z.object({ version: number, ranges: intervals })),
);
