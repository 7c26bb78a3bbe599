import type { ChangedKeys, Incremental } from '../../core/build.js';
import { graphOf } from '../../core/graph.js';
import { stageOf } from '../../core/ledger.js';
import { qualified } from '../../core/sql-text.js';
import {
  changedKeysSql,
  cutToKeys,
  cutToRange,
  keyCountsSql,
  replaceKeys,
} from '../../core/strategies/changed-keys.js';
import { familyOf, findColumn } from '../../core/strategies/columns.js';
import { withTableName } from '../../core/subquery-alias.js';
import { inputNamed } from '../../core/upstream.js';
import type { RenderOptions } from '../../render/contract.js';
import { sharingAnswers } from './answers.js';
import { prepareBatch } from './batch.js';
import { stateAfterWrite } from './increment.js';
import { advanced, type Position, type Prepared, type TaskOf } from './job.js';
import { fromOf } from './news.js';
import { describeQuery, fitTable, renderQuery } from './query.js';
import { prepareRebuild } from './rebuild.js';
import type { Work } from './work.js';

/** A wide range spares no rows, and makes DuckDB's scan three times as slow. */
const RANGE_SHARE_MAX = 0.01;

/** Recomputes the keys that newly loaded rows touch, or everything when that is the better way. */
export async function prepareKeys(
  work: Work,
  build: Incremental & { readonly strategy: ChangedKeys },
  at: Position,
  { arrivals }: TaskOf<'keys'>,
): Promise<Prepared> {
  const { ports, ledger, session, warnings } = work;
  const { strategy } = build;
  const { job, state, attempt } = at;
  const rebuild = (reason: string) => {
    warnings.add(`rebuilt in full, because ${reason}`);
    return prepareRebuild(work, at);
  };
  const { first: asking, second: answered } = sharingAnswers(work);
  const whole = await renderQuery(asking, { incremental: false });
  if (whole.shape !== strategy.shape)
    return rebuild('its SQL at run time is not the SQL that was proved safe');
  const described = await describeQuery(work, job, whole);
  const changed = changedKeysSql(arrivals);
  const first = findColumn(strategy.uniqueKey[0] ?? '', described.columns);
  const ranged = strategy.inputs.length === 1 && !!first && familyOf(first) === 'VARCHAR';
  const columns = job.columns ?? described.columns;
  const { rows } = await session.query(
    keyCountsSql(strategy, columns, qualified(ledger.target), { changed, ranged }),
  );
  const [changedCount = 0, nullCount = 0, storedCount = 0, inRangeCount = Infinity] = (
    rows[0] ?? []
  ).map(Number);
  if (changedCount > storedCount * strategy.shareMax) {
    return rebuild(
      `${changedCount} keys changed, which is over ${Number((strategy.shareMax * 100).toPrecision(6))}% of its ${storedCount} (changed_keys_max_share)`,
    );
  }

  const keys = qualified(stageOf(ledger, attempt, 'KEYS'));
  const withNulls = nullCount > 0;
  const narrow = !withNulls && inRangeCount <= storedCount * RANGE_SHARE_MAX;
  const inputs: Record<string, string> = {};
  const tableNames = new Map<string, string>();
  for (const { input: name, key } of strategy.inputs) {
    const input = inputNamed(graphOf(ports.manifest), name);
    if (!input) continue;
    const from = await fromOf(work, name, input);
    const cut = cutToKeys(narrow ? cutToRange(from, key, keys) : from, key, keys, withNulls);
    inputs[name] = cut;
    tableNames.set(cut, input.relation.name);
  }
  const options: RenderOptions = { incremental: false, inputs };
  let { sql } = await renderQuery(answered, options);
  for (const [cut, name] of tableNames) sql = withTableName(sql, cut, name);
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, { job, attempt }, ledger.target, described.columns, build.onSchemaChange);
  return prepareBatch(work, job, {
    attempt,
    task: 'keys',
    options,
    table: ledger.target,
    alter,
    write: replaceKeys(site, strategy, sql, { keys, changed, withNulls }),
    state: stateAfterWrite(work, job, state),
    job: advanced(fitted),
  });
}
