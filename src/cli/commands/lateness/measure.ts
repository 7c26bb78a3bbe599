import { DAY_MS, HOUR_MS } from '../../../time/calendar.js';
import { InputError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import type { Input, Manifest } from '../../../manifest/manifest.js';
import { qualified, timestampLiteral } from '../../../sql-text/quoting.js';
import type { Session } from '../../../runner/index.js';
import { type Exposure, exposuresTo } from './exposure.js';

const DEFAULT_PERIOD_MS = 90 * DAY_MS;
/** The recommendation is the latest row seen, times this. */
const MARGIN = 1.25;
/** Where the histogram's bars end. One more bar has no end. */
const EDGES_MS = [
  ...[0, 1, 5, 15].map((minutes) => minutes * 60_000),
  ...[1, 6].map((hours) => hours * HOUR_MS),
  ...[1, 2, 3, 7, 14, 30, 90].map((days) => days * DAY_MS),
];

export interface LatenessRequest {
  readonly manifest: Manifest;
  /** It needs an event time and a load time: see `isMeasurable`. */
  readonly input: Input;
  readonly nowMs: number;
  /** Of load time. Without it, the `lastMs` that end with the newest load. */
  readonly period?: Interval | undefined;
  readonly lastMs?: number | undefined;
}

/** Load time less event time. The figures are null when no row has both. */
export interface Lateness {
  readonly source: string;
  readonly period: Interval;
  readonly rows: number;
  /** Loaded in the period, and left out because no batch can hold them. */
  readonly rowsWithoutEventTime: number;
  readonly medianMs: number | null;
  readonly p99Ms: number | null;
  readonly p999Ms: number | null;
  readonly maxMs: number | null;
  /** Half-open bars, from the first with rows to the last. A null edge is no edge. */
  readonly histogram: readonly {
    readonly fromMs: number | null;
    readonly toMs: number | null;
    readonly rows: number;
  }[];
  readonly recommendedLookbackMs: number | null;
  readonly models: readonly Exposure[];
}

export const isMeasurable = ({ eventTime, loadedAt }: Input): boolean =>
  eventTime !== undefined && loadedAt !== undefined;

/** Aggregates inside the warehouse, in at most three queries, and changes nothing. */
export async function measureLateness(
  session: Pick<Session, 'query'>,
  request: LatenessRequest,
): Promise<Lateness> {
  const { manifest, input } = request;
  const { eventTime, loadedAt } = input;
  if (eventTime === undefined || !loadedAt) {
    const lacks = [
      ...(eventTime === undefined ? ['event_time'] : []),
      ...(loadedAt ? [] : ['loaded_at_field']),
    ].join(' and no ');
    throw new InputError(`${input.name} has no ${lacks}, so its lateness cannot be measured`, {
      hint: 'give it config: { event_time: COLUMN, loaded_at_field: COLUMN }',
    });
  }
  const table = qualified(input.relation);
  const stamp = `(${loadedAt.field})`;
  const period = request.period ?? (await recentPeriod(session, table, stamp, request));
  const loads =
    `(select (${eventTime})::timestamp_ltz as happened, ${stamp}::timestamp_ltz as loaded from ${table} ` +
    `where ${stamp} >= ${timestampLiteral(period.startMs)} and ${stamp} < ${timestampLiteral(period.endMs)})`;
  const figures = [
    'count(late_ms)',
    'count(*) - count(late_ms)',
    ...[0.5, 0.99, 0.999].map((at) => `percentile_disc(${at}) within group (order by late_ms)`),
    'max(late_ms)',
    ...EDGES_MS.map((edgeMs) => `coalesce(count_if(late_ms < ${edgeMs}), 0)`),
  ];
  const answer = await session.query(
    `select ${figures.join(', ')} from (select datediff(millisecond, happened, loaded) as late_ms from ${loads} as loads) as delays`,
  );
  const [rows, untimed, medianMs = null, p99Ms = null, p999Ms = null, maxMs = null, ...below] = (
    answer.rows[0] ?? []
  ).map((text) => (text === null ? null : Number(text)));
  const recommendedLookbackMs = maxMs === null ? null : withMargin(maxMs);
  return {
    source: input.name,
    period,
    rows: rows ?? 0,
    rowsWithoutEventTime: untimed ?? 0,
    medianMs,
    p99Ms,
    p999Ms,
    maxMs,
    histogram: histogramOf([...below, rows].map((count) => count ?? 0)),
    recommendedLookbackMs,
    models: await exposuresTo(session, manifest, input, { loads, recommendedLookbackMs }),
  };
}

/** It ends with the newest load, so that a source that has paused still shows its habits. */
async function recentPeriod(
  session: Pick<Session, 'query'>,
  table: string,
  stamp: string,
  { nowMs, lastMs = DEFAULT_PERIOD_MS }: LatenessRequest,
): Promise<Interval> {
  const { rows } = await session.query(
    `select date_part(epoch_second, max(${stamp})::timestamp_ltz) from ${table} where ${stamp} <= ${timestampLiteral(nowMs + DAY_MS)}`,
  );
  const newest = rows[0]?.[0] ?? undefined;
  const endMs = newest === undefined ? nowMs : (Number(newest) + 1) * 1000;
  return { startMs: Math.max(0, endMs - lastMs), endMs };
}

function withMargin(maxMs: number): number {
  const wantedMs = Math.max(0, maxMs) * MARGIN;
  const stepMs = wantedMs > DAY_MS ? DAY_MS : HOUR_MS;
  return Math.ceil(wantedMs / stepMs) * stepMs;
}

function histogramOf(cumulative: readonly number[]): Lateness['histogram'] {
  const bars = cumulative.map((count, at) => ({
    fromMs: EDGES_MS[at - 1] ?? null,
    toMs: EDGES_MS[at] ?? null,
    rows: count - (cumulative[at - 1] ?? 0),
  }));
  const hasRows = ({ rows }: { rows: number }) => rows > 0;
  return bars.slice(Math.max(0, bars.findIndex(hasRows)), bars.findLastIndex(hasRows) + 1);
}
