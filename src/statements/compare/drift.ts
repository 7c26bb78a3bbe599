import { floorTo, type Unit } from '../../time/calendar.js';
import { bucketAt } from '../../time/calendar.js';
import { coarsen, type Interval } from '../../time/intervals.js';
import { shortInstant } from '../../time/time-text.js';

/** Rows that the table lacks, has too many of, and holds with other values under the same key. */
export interface Counts {
  readonly missing: number;
  readonly extra: number;
  readonly different: number;
}

export interface Example {
  readonly kind: keyof Counts;
  readonly key: string;
}

/** A column that holds other values than its recomputation. Values are text, and `null` is NULL. */
export interface ColumnDrift {
  readonly name: string;
  readonly rows: number;
  readonly samples: readonly {
    /** `null` for rows without a key. */
    readonly key: string | null;
    readonly stored: string | null;
    readonly recomputed: string | null;
  }[];
}

/** How a table differs from its recomputation. It stays small, however much does. */
export interface Drift extends Counts {
  readonly examples: readonly Example[];
  /** Absent until one is found. */
  readonly columns?: readonly ColumnDrift[] | undefined;
  /** The oldest of the batches that differ, and how many there are in all. */
  readonly batches: readonly (Counts & {
    readonly startMs: number;
    readonly examples: readonly Example[];
  })[];
  readonly batchCount: number;
  /** Covers the event time of every row that differs. */
  readonly times: readonly Interval[];
}

export const NO_DRIFT: Drift = {
  missing: 0,
  extra: 0,
  different: 0,
  examples: [],
  batches: [],
  batchCount: 0,
  times: [],
};

const KINDS = ['missing', 'extra', 'different'] as const;
const BATCHES_LISTED_MAX = 100;
const EXAMPLES_MAX = 9;
const EXAMPLES_PER_BATCH_MAX = 3;
const TIMES_MAX = 500;
export const COLUMNS_MAX = 20;
export const SAMPLES_PER_COLUMN_MAX = 3;

export const hasDrift = (counts: Counts): boolean => KINDS.some((kind) => counts[kind] > 0);

const added = (a: Counts, b: Counts): Counts => ({
  missing: a.missing + b.missing,
  extra: a.extra + b.extra,
  different: a.different + b.different,
});

/** Adds the answer to one `reportSql`. `batchesFromMs` is where its batches start, if it is by batch. */
export function readDrift(
  before: Drift,
  report: string,
  { unit = 'day', batchesFromMs }: { unit: Unit | undefined; batchesFromMs: number | undefined },
): Drift {
  const lines = report.split('\n').map((line) => line.split(' '));
  const tagged = (tag: string) =>
    lines.filter(([first]) => first === tag).map(([, at = '', ...rest]) => ({ at, rest }));
  // A date column cannot tell the hours of its day apart.
  const startOf = (at: string) => Math.max(batchesFromMs ?? -Infinity, Number(at));
  const batchOf = (at: string) => floorTo(unit, startOf(at));
  const examples = tagged('example').flatMap(({ at, rest: [word, ...key] }) =>
    KINDS.filter((kind) => kind === word).map((kind) => ({ at, kind, key: key.join(' ') })),
  );
  const plain = (list: readonly Example[], countMax: number) =>
    list.slice(0, countMax).map(({ kind, key }) => ({ kind, key }));
  const counts = new Map<number, Counts>();
  for (const { at, rest } of tagged('batch')) {
    const [missing = 0, extra = 0, different = 0] = rest.map(Number);
    const startMs = batchOf(at);
    counts.set(startMs, added(counts.get(startMs) ?? NO_DRIFT, { missing, extra, different }));
  }
  const batches = (batchesFromMs === undefined ? [] : [...counts])
    .sort(([a], [b]) => a - b)
    .map(([startMs, own]) => ({
      startMs,
      ...own,
      examples: plain(
        examples.filter(({ at }) => batchOf(at) === startMs),
        EXAMPLES_PER_BATCH_MAX,
      ),
    }));
  const times = tagged('time').flatMap(({ at }) => (at === '' ? [] : bucketAt(startOf(at), unit)));
  return {
    ...before,
    ...[...counts.values()].reduce(added, before),
    examples: plain([...before.examples, ...examples], EXAMPLES_MAX),
    columns: addSamples(
      before.columns ?? [],
      tagged('sample').map(({ rest }) => rest.join(' ')),
    ),
    batches: [...before.batches, ...batches].slice(0, BATCHES_LISTED_MAX),
    batchCount: before.batchCount + batches.length,
    times: coarsen([...before.times, ...times], TIMES_MAX),
  };
}

/** As `columnSamplesSql` writes it: a NULL leaves its field out, and `rows` is the whole column's. */
type SampleLine = Pick<ColumnDrift, 'name' | 'rows'> & Partial<ColumnDrift['samples'][number]>;

function addSamples(before: readonly ColumnDrift[], lines: readonly string[]): ColumnDrift[] {
  const earlier = new Map(before.map((column) => [column.name, column]));
  const columns = new Map(earlier);
  for (const line of lines) {
    const {
      name,
      rows,
      key = null,
      stored = null,
      recomputed = null,
    } = JSON.parse(line) as SampleLine;
    const samples = [...(columns.get(name)?.samples ?? []), { key, stored, recomputed }];
    columns.set(name, {
      name,
      rows: (earlier.get(name)?.rows ?? 0) + rows,
      samples: samples.slice(0, SAMPLES_PER_COLUMN_MAX),
    });
  }
  return [...columns.values()].slice(0, COLUMNS_MAX);
}

/** `2 missing (7; 9), 1 different (4)`. */
export const describeCounts = (found: Counts & { examples: readonly Example[] }): string =>
  KINDS.filter((kind) => found[kind] > 0)
    .map((kind) => {
      const keys = found.examples.filter((example) => example.kind === kind).map(({ key }) => key);
      return `${found[kind]} ${kind}${keys.length > 0 ? ` (${keys.join('; ')})` : ''}`;
    })
    .join(', ');

/** On one line, for alerts and logs. Their readers may have no right to the data, so it holds no key or value. */
export function describeDrift(drift: Drift): string {
  const shown = drift.batches.slice(0, 5).map(({ startMs }) => shortInstant(startMs));
  const more =
    drift.batchCount > shown.length ? ` and ${drift.batchCount - shown.length} more` : '';
  const where = shown.length > 0 ? ` in ${shown.join(', ')}${more}` : '';
  const names = (drift.columns ?? []).map(({ name }) => name);
  const columns = names.length > 0 ? `; columns that differ: ${names.join(', ')}` : '';
  return `it differs from its recomputation${where}: ${describeCounts({ ...drift, examples: [] })}${columns}`;
}
