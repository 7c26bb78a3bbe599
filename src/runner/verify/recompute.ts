import type { Incremental, Batching } from '../../manifest/build.js';
import { countUnits, isShorterThanDay } from '../../time/calendar.js';
import type { CatalogEntry, Column } from '../../sql-text/catalog.js';
import { ModelError } from '../../base/errors.js';
import type { Interval } from '../../time/intervals.js';
import type { ModelState } from '../../planning/model-state.js';
import { qualified } from '../../sql-text/quoting.js';
import type { Manifest } from '../../manifest/manifest.js';
import { isKeyed } from '../../statements/write/incremental.js';
import { newestOnly } from '../../statements/write/keyed.js';
import { isPastWatermark, upToWatermark } from '../../statements/write/watermark.js';
import { findBatching } from '../../manifest/manifest.js';
import { asStored, basisOf, READS_ITSELF } from '../../statements/compare/basis.js';
import type { Sides } from '../../statements/compare/differences.js';
import { namesTable } from '../../analysis/tokens/tables.js';
import {
  builtWindows,
  builtWindowsSql,
  dependsOnWindows,
  firstPiece,
  unitsPerQuery,
} from '../../statements/compare/windows.js';
import type { Questions, Rendered } from '../../render/contract.js';
import { renderModel } from '../../render/index.js';
import { prepareSession } from '../model/queries/hooks.js';
import type { BuildPlan } from '../records/build-plan.js';
import { lastWriteWinsSql, replayBatches } from '../model/queries/full-query.js';
import { columnsKey } from '../model/queries/query.js';
import { renderCombined } from '../model/queries/batch-query.js';
import type { BuildContext } from '../model/context.js';

/** What a comparison needs of a model's work. It takes no lease. */
export type Reader = Pick<BuildContext, 'model' | 'ledger' | 'session' | 'render' | 'prepared'>;

/** A table as it stands. */
export interface ComparedModel {
  readonly columns: CatalogEntry['columns'];
  readonly state: ModelState;
}

/** Nothing is wrong with the model, but no recomputation can judge its table. */
export class Unverifiable extends ModelError {}

async function recomputed(reader: Reader, window?: Interval): Promise<Rendered> {
  const { model, session, render, ledger } = reader;
  const { build } = model;
  const isOverwritten = build.kind === 'incremental' && build.strategy.name === 'insert_overwrite';
  // What replaces rows is rendered as a run renders it, and what adds to them as a first build.
  const options = { incremental: window !== undefined || isOverwritten, window };
  const asked: string[] = [];
  const warehouse: Questions = {
    inspect: (relations) => session.inspect(relations),
    query(sql) {
      asked.push(sql);
      return session.query(sql);
    },
  };
  const rendered = await renderModel({ ...render, warehouse }, model, options);
  if ([rendered.sql, ...asked].some((sql) => namesTable(sql, ledger.target)))
    throw new Unverifiable(READS_ITSELF);
  await prepareSession(reader, rendered.header, options);
  return rendered;
}

/** The unit in which differences of a model without batches are placed. */
const finestUnit = ({ models }: Manifest): 'hour' | 'day' =>
  models.some((model) => isShorterThanDay(findBatching(model)?.unit ?? 'day')) ? 'hour' : 'day';

function sidesOf(
  { model, ledger, render }: Reader,
  stored: readonly Column[],
  selected: readonly Column[],
  query: string,
): Sides {
  const basis = basisOf(render.manifest, model, { stored, selected }, finestUnit(render.manifest));
  if (basis.shared.length === 0) throw new ModelError('its table has none of its columns');
  return { basis, table: qualified(ledger.target), expected: asStored(basis, selected, query) };
}

async function windowsBuilt(reader: Reader, batching: Batching, { state }: ComparedModel) {
  return state.version > 0
    ? builtWindows(batching, await reader.session.query(builtWindowsSql(reader.ledger)))
    : [];
}

/** For a model that replaces windows: gives the sides for as much of a range's start as one query may cover. */
export async function batchSides(
  reader: Reader,
  batching: Batching,
  subject: ComparedModel,
): Promise<(range: Interval) => Promise<Sides & { readonly within: Interval }>> {
  const built = dependsOnWindows(batching) ? await windowsBuilt(reader, batching, subject) : [];
  let unitsMax = unitsPerQuery(batching);
  let described: BuildPlan['described'];
  return async function next(range) {
    const { window, own } = firstPiece(batching, range, built, unitsMax);
    const rendered =
      batching.style === 'microbatch' && countUnits(batching.unit, [window]) > 1
        ? await renderCombined(reader, batching.combine?.shape, { incremental: true, window })
        : await recomputed(reader, window);
    if (!rendered) {
      unitsMax = 1;
      return next(range);
    }
    const { sql } = rendered;
    if (namesTable(sql, reader.ledger.target)) throw new Unverifiable(READS_ITSELF);
    const key = columnsKey(reader.model, true, rendered);
    if (described?.key !== key) described = { key, columns: await reader.session.describe(sql) };
    return { ...sidesOf(reader, subject.columns, described.columns, sql), within: own };
  };
}

/** For any other model: all of it, or with an event time the rows in `range`. */
export async function wholeSides(
  reader: Reader,
  subject: ComparedModel,
  range: Interval | undefined,
): Promise<Sides> {
  const { model, session } = reader;
  const build = model.build.kind === 'incremental' ? model.build : undefined;
  const batching = findBatching(model);
  const queries = batching
    ? await replayed(reader, batching, subject)
    : [(await recomputed(reader)).sql];
  const selected = await session.describe(queries[0] ?? '');
  const query = build ? merged(build, selected, queries) : (queries[0] ?? '');
  const { watermark } = build ?? {};
  const mark = subject.state.watermark;
  const hasKey = build !== undefined && isKeyed(build.strategy);
  const sides = sidesOf(
    reader,
    subject.columns,
    selected,
    watermark && !hasKey ? upToWatermark(watermark, selected, query, mark) : query,
  );
  return {
    ...sides,
    within: sides.basis.unit && range,
    unread:
      watermark && hasKey && mark !== undefined
        ? isPastWatermark(watermark, sides.basis.shared, mark)
        : undefined,
  };
}

async function replayed(
  reader: Reader,
  batching: Batching,
  { state }: ComparedModel,
): Promise<string[]> {
  if (state.coverage.done.length === 0) throw new Unverifiable('no batch of it has run yet');
  const queries = await replayBatches(
    reader,
    batching,
    state,
    async (window) => (await recomputed(reader, window)).sql,
  );
  if (queries) return queries;
  throw new Unverifiable('it was merged from more batches than one query can replay');
}

/** What is left once the queries' rows are merged in order: of each key, the last or highest version. */
function merged(
  build: Incremental,
  columns: readonly Column[],
  queries: readonly string[],
): string {
  const query = lastWriteWinsSql(build, columns, queries);
  return build.strategy.name === 'merge' ? newestOnly(build.strategy, columns, query) : query;
}
