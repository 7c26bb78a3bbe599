import { DAY_MS, HOUR_MS } from '../../src/time/calendar.js';
import type { QueryName } from './queries.js';
import { BEGIN, dayOf, maxOf, type Row } from './rows.js';

/** How a model is stored, and how it cuts its input. */
export interface Write {
  readonly kind: 'view' | 'table' | 'merge' | 'replace' | 'append' | 'batches' | 'changed-keys';
  readonly queries: readonly QueryName[];
  /** The arguments of `config()`, or with `isModelBlock` the kind of a `MODEL` block. */
  settings(key: string): string;
  readonly isModelBlock?: boolean;
  readonly where?: string;
  /** Two rows with one id fail its run. */
  readonly needsUnique?: boolean;
  /** It holds only the days that have ended. */
  readonly isClosedDays?: boolean;
  /** Whether dbt too would read this input row again. What it then overwrites is no fault. */
  reads?(
    row: Row,
    at: { stored: readonly Row[]; input: readonly Row[]; lastRunMs: number },
  ): boolean;
}

const ROWS = ['plain', 'live', 'leftJoin', 'innerJoin', 'union'] as const;
const ANY = [...ROWS, 'latest', 'shopTotalOnEachRow', 'byDay', 'byShop'] as const;

const incremental = (more: string) => `materialized='incremental', ${more}`;
const later = (condition: string) => ` {% if is_incremental() %}where ${condition}{% endif %}`;
const pastMax = (column: string) => `${column} > (select max(${column}) from {{ this }})`;
const isPastMax =
  (column) =>
  (row, { stored }) =>
    row[column] > maxOf(stored, column);
const isRecent =
  (days: number) =>
  (row, { lastRunMs }) =>
    row.ts >= dayOf(lastRunMs) - days * DAY_MS;
const isPastMark = (row, { stored }) => row.loaded_at >= maxOf(stored, 'loaded_at') - 2 * HOUR_MS;

const mergeOn = (column: string, queries: readonly QueryName[]): Write => ({
  kind: 'merge',
  queries,
  needsUnique: true,
  settings: (key) => incremental(`unique_key='${key}'`),
  where: later(`o.${pastMax(column)}`),
  reads: isPastMax(column),
});

const microbatch = (size: string, lookback: number): Write => ({
  kind: 'batches',
  queries: [...ROWS, 'byDay'],
  settings: () =>
    incremental(
      `incremental_strategy='microbatch', begin='${BEGIN}', batch_size='${size}', lookback=${lookback}`,
    ),
  reads: size === 'month' ? () => true : isRecent(lookback),
});

const BETWEEN = ' where o.ts between @start_ts and @end_ts';

export const WRITES = {
  view: { kind: 'view', queries: ['live', ...ANY], settings: () => "materialized='view'" },
  ephemeral: { kind: 'view', queries: ANY, settings: () => "materialized='ephemeral'" },
  table: { kind: 'table', queries: ANY, settings: () => "materialized='table'" },
  mergeOnStamp: mergeOn('updated_at', [...ROWS, 'latest', 'shopTotalOnEachRow']),
  mergeOnTime: mergeOn('ts', ROWS),
  mergeTouchedShops: {
    kind: 'merge',
    queries: ['byShop'],
    settings: (key) => incremental(`unique_key='${key}'`),
    where: later(`o.shop in (select shop from <input> where ${pastMax('updated_at')})`),
    reads: (row, at) =>
      at.input.some((each) => each.shop === row.shop && isPastMax('updated_at')(each, at)),
  },
  watermarkMerge: {
    kind: 'merge',
    queries: [...ROWS, 'latest'],
    needsUnique: true,
    settings: (key) =>
      incremental(`unique_key='${key}', watermark={'column': 'loaded_at', 'overlap': '2h'}`),
    reads: isPastMark,
  },
  versionedMerge: {
    kind: 'merge',
    queries: ['everyVersion'],
    settings: (key) =>
      incremental(
        `unique_key='${key}', version_column='amount', watermark={'column': 'loaded_at', 'overlap': '2h'}`,
      ),
    reads: isPastMark,
  },
  threeDays: {
    kind: 'replace',
    queries: [...ROWS, 'byDay', 'byDay', 'byDay'],
    needsUnique: true,
    settings: (key) => incremental(`incremental_strategy='delete+insert', unique_key='${key}'`),
    where: later('o.ts >= (select dateadd(day, -3, max(ts)::date) from {{ this }})'),
    reads: (row, { stored }) => row.ts >= dayOf(maxOf(stored, 'ts')) - 3 * DAY_MS,
  },
  threeDaysByClock: {
    kind: 'replace',
    queries: ['plain', 'leftJoin', 'byDay'],
    needsUnique: true,
    settings: (key) => incremental(`incremental_strategy='delete+insert', unique_key='${key}'`),
    where: later('o.ts >= dateadd(day, -3, current_date)'),
    reads: isRecent(3),
  },
  append: {
    kind: 'append',
    queries: ['plain', 'live'],
    settings: () => incremental("incremental_strategy='append'"),
    where: later(`o.${pastMax('updated_at')}`),
  },
  watermarkAppend: {
    kind: 'append',
    queries: ['plain'],
    settings: () => incremental("incremental_strategy='append', watermark={'column': 'loaded_at'}"),
  },
  daily: microbatch('day', 0),
  dailyWithLookback: microbatch('day', 1),
  monthly: microbatch('month', 0),
  changedKeys: {
    kind: 'changed-keys',
    queries: ['plain', 'live', 'leftJoin', 'innerJoin', 'latest', 'byShop', 'byShop'],
    needsUnique: true,
    settings: (key) => incremental(`incremental_strategy='changed_keys', unique_key='${key}'`),
  },
  timeRange: {
    kind: 'batches',
    queries: [...ROWS, 'byDay'],
    isModelBlock: true,
    isClosedDays: true,
    settings: () => 'INCREMENTAL_BY_TIME_RANGE (time_column ts',
    where: BETWEEN,
    reads: isRecent(0),
  },
  uniqueKeyKind: {
    kind: 'merge',
    queries: ROWS,
    isModelBlock: true,
    isClosedDays: true,
    needsUnique: true,
    settings: (key) => `INCREMENTAL_BY_UNIQUE_KEY (unique_key ${key}`,
    where: BETWEEN,
    reads: isRecent(0),
  },
} satisfies Record<string, Write>;

export type WriteName = keyof typeof WRITES;
