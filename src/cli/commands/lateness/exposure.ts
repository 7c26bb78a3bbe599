import type { Incremental, Batching } from '../../../manifest/build.js';
import { addUnits, floorTo, type Unit } from '../../../time/calendar.js';
import { graphOf, modelsNamed, reach } from '../../../manifest/graph.js';
import type { Input, Manifest, Model } from '../../../manifest/manifest.js';
import { foldName } from '../../../sql-text/quoting.js';
import { describeDuration } from '../../../time/time-text.js';
import { accumulates } from '../../../manifest/traits.js';
import type { Session } from '../../../runner/index.js';

/** What the measured rows mean for one incremental model, if a run follows each load. */
export interface Exposure {
  readonly name: string;
  /** How it picks new rows, in words. */
  readonly setting: string;
  /** The rows that this setting would miss by itself. */
  readonly missedRows: number;
  /** It follows its inputs' changes, and so finds those rows anyway. */
  readonly caughtByCursor: boolean;
  /** False when the model's own SQL picks the rows: the count is then for `> max(event time)`. */
  readonly exact: boolean;
  /** In the model's own batches. Null when it has none. */
  readonly recommendedLookback: number | null;
}

interface Measured {
  /** A subquery with the columns `happened` and `loaded`. */
  readonly loads: string;
  readonly recommendedLookbackMs: number | null;
}

export async function exposuresTo(
  session: Pick<Session, 'query'>,
  manifest: Manifest,
  input: Input,
  { loads, recommendedLookbackMs }: Measured,
): Promise<Exposure[]> {
  const readers = readersOf(manifest, input).map((model) => ({
    model,
    ...ruleOf(model.build, input),
  }));
  if (readers.length === 0) return [];
  const counts = readers.map(({ misses }) => `coalesce(count_if(${misses}), 0)`);
  const before = `select loaded as stamp, max(max(happened)) over (order by loaded rows between unbounded preceding and 1 preceding) as newest_before from ${loads} as earlier group by loaded`;
  const joined = readers.some(({ misses }) => misses.includes('newest_before'))
    ? ` join (${before}) as marks on stamp = loaded`
    : '';
  const { rows } = await session.query(
    `select ${counts.join(', ')} from ${loads} as loads${joined}`,
  );
  return readers.map(({ model: { name, build, traits }, setting, exact }, at) => ({
    name,
    setting,
    missedRows: Number(rows[0]?.[at]),
    caughtByCursor: traits.inputs.some(({ readings }) => readings.length > 0),
    exact,
    recommendedLookback:
      build.slicing && recommendedLookbackMs !== null
        ? Math.ceil(recommendedLookbackMs / shortestMs(build.slicing.unit))
        : null,
  }));
}

const picksNewRows = (model: Model): model is Model & { build: Incremental } =>
  model.build.kind === 'incremental' &&
  accumulates(model.traits) &&
  model.build.strategy.name !== 'changed_keys';

/** The first models on each path from the input that keep rows from run to run. */
function readersOf(manifest: Manifest, input: Input): (Model & { build: Incremental })[] {
  const graph = graphOf(manifest);
  const direct =
    graph.models.get(input.name) === input
      ? (graph.children.get(input.name) ?? [])
      : manifest.models.flatMap(({ name, sources }) => (sources.includes(input.name) ? name : []));
  const reached = reach(direct, (name) =>
    modelsNamed(graph, [name]).some(picksNewRows) ? [] : graph.children.get(name),
  );
  return manifest.models.filter(picksNewRows).filter(({ name }) => reached.has(name));
}

function ruleOf(
  { slicing: batching, watermark }: Incremental,
  { eventTime = '' }: Input,
): { setting: string; misses: string; exact: boolean } {
  if (batching) {
    const setting = `lookback ${batching.lookback} by ${batching.unit.replace('_', ' ')}`;
    return { setting, misses: pastLookback(batching), exact: true };
  }
  if (!watermark)
    return { setting: 'its own filter', misses: 'happened <= newest_before', exact: false };
  const { column, overlapMs } = watermark;
  const setting = `watermark on ${column}${overlapMs > 0 ? ` less ${describeDuration(overlapMs)}` : ''}`;
  const misses =
    foldName(column) === foldName(eventTime)
      ? `happened <= dateadd(millisecond, ${-overlapMs}, newest_before)`
      : 'false';
  return { setting, misses, exact: true };
}

/** A lookback counts the boundaries between a row's batch and its load's, not the time. */
function pastLookback({ unit, lookback }: Batching): string {
  if (unit === 'month' || unit === 'year')
    return `datediff(${unit}, happened, loaded) > ${lookback}`;
  const nth = (time: string) =>
    `floor((date_part(epoch_second, ${time}) - (${floorTo(unit, 0) / 1000}))::float / ${shortestMs(unit) / 1000})`;
  return `${nth('loaded')} - ${nth('happened')} > ${lookback}`;
}

const FEBRUARY_MS = Date.UTC(2001, 1, 1);
const shortestMs = (unit: Unit): number => addUnits(unit, FEBRUARY_MS, 1) - FEBRUARY_MS;
