import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { didYouMean, InputError, QueryError, TransientError } from '../../base/errors.js';
import { type Warehouse, withSession } from '../../runner/ports/warehouse.js';
import { foldName, qualified, quoteName } from '../../sql-text/quoting.js';
import { run, type Step } from '../../sql-text/script.js';
import { createSchemaSql, dropTableSql } from '../../statements/ddl/tables.js';
import { type FileColumn, findColumn, readTable } from '../table/read-table.js';
import type { ReadSettings } from '../table/source.js';
import { refuse } from '../text-file.js';
import { openLoadIds } from './load-ids.js';
import { type LoadJob, openText, stageParquet, stageTable } from './sources.js';
import { planWidening } from './widening.js';

export type LoadOptions = Partial<ReadSettings> & { readonly id?: string | undefined };

const PART = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*`;

/** Appends the files to a table by column name: all of them, or none. */
export async function loadFiles(
  warehouse: Warehouse,
  table: string,
  files: string[],
  options: LoadOptions = {},
) {
  if (!new RegExp(`^(${PART})(\\.(${PART})){0,2}$`, 'u').test(table)) {
    throw new InputError(`"${table}" is not the name of a table`, {
      hint: 'write TABLE, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, with double quotes around an unusual part',
    });
  }
  const path = [...table.matchAll(new RegExp(PART, 'gu'))].map(([part]) => foldName(part));
  const scratch = mkdtempSync(join(tmpdir(), 'tidemark-load-'));
  try {
    return await withSession(warehouse, { tag: { kind: 'load' } }, async (session) => {
      const [home] = (await session.query('select current_database(), current_schema()')).rows;
      const [name = '', schema = home?.[1] ?? 'PUBLIC', database = home?.[0] ?? ''] =
        path.toReversed();
      const relation = { database, schema, name };
      const job = { session, relation, scratch, isEmbedded: warehouse.capabilities.inProcess };
      return { relation, ...(await load(job, files, options)) };
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function load(job: LoadJob, files: readonly string[], { id, ...given }: LoadOptions) {
  const { session, relation, isEmbedded } = job;
  const [title, target] = [`${relation.schema}.${relation.name}`, qualified(relation)];
  const [entry] = await session.inspect([relation]);
  const kind = entry?.kind.replace('_', ' ') ?? 'table';
  if (kind !== 'table')
    throw new InputError(`${title} is a ${kind}`, { hint: 'load into a table' });
  const ids = await openLoadIds(job);
  // A number type that only an earlier file suggested is no declaration: 00501 makes it text.
  const isInferred = entry && (await ids.isMadeByLoad(entry));
  const declared = entry?.columns.filter(({ type }) => !(isInferred && type.startsWith('NUMBER')));
  const nulls = ['', 'NULL', 'null', '\\N'];
  const settings: ReadSettings = {
    purpose: 'load',
    nulls,
    declared,
    isInferred,
    isEmbedded,
    ...given,
  };
  const staged = [];
  const sources = [];
  for (const file of files) {
    if (/\.(parquet|parq|pq)$/i.test(file)) staged.push(await stageParquet(job, file));
    else sources.push(await openText(file, settings));
  }
  let read = await readTable(sources, settings);
  // Cast to a number, true would be 1. Read as text, it widens the column like any other word.
  const words = read.columns
    .filter(({ type }) => !/^(NUMBER|FLOAT|VARCHAR)/.test(type))
    .filter(({ name }) => findColumn(entry?.columns ?? [], name)?.type.startsWith('NUMBER'))
    .map(({ name }) => ({ name, type: 'VARCHAR' }));
  if (words.length > 0)
    read = await readTable(sources, { ...settings, declared: [...(declared ?? []), ...words] });
  if (read.columns.length > 0) staged.push(await stageTable(job, read));
  const all = staged.flatMap(({ columns }) => columns);
  const columns = entry?.columns ?? all.filter((column) => findColumn(all, column.name) === column);
  const names = columns.map(({ name }) => name);
  if (names.length === 0) refuse({ file: files.join(', ') }, 'it has no columns', 'add rows to it');
  const fix = `add it with ALTER TABLE, or use only: ${names.join(', ')}`;
  const findTarget = ({ name, file }: FileColumn) =>
    findColumn(columns, name) ??
    refuse({ file }, `${title} has no column "${name}"`, didYouMean(name, names, fix));

  const widening = await planWidening(job, staged, findTarget, entry !== undefined);
  const definitions = columns.map(({ name, type }) => `${quoteName(name)} ${type}`).join(', ');
  const create = [
    createSchemaSql(relation),
    `create table if not exists ${target} (${definitions})`,
  ];
  const before = entry ? widening.remarks.map(() => ids.releaseSql(entry)) : create;
  await perform(job, [...ids.createSql, ...before, ...widening.statements].map(run));

  const [table] = await session.inspect([relation]);
  if (!table) throw new TransientError(`${title} was dropped during the load`);
  const inserts = staged.map(({ columns: own, values, from }): Step => {
    const into = `${target} (${own.map((it) => quoteName(findTarget(it).name)).join(', ')})`;
    return { kind: 'write', sql: `insert into ${into} select ${values.join(', ')} from ${from}` };
  });
  const steps: Step[] = [...ids.beginSteps(table, !entry, id), ...inserts, { kind: 'commit' }];
  const rows = await perform(job, steps).catch(async (error: unknown) => {
    // On Snowflake another load may have begun to use the new table.
    if (!entry && isEmbedded) await session.query(dropTableSql(relation));
    throw error;
  });
  const uses = id === undefined ? 1 : await ids.countUses(id);
  return {
    rows: rows ?? 0,
    duplicate: rows === undefined,
    // To a pipeline, the same id in a table that was made anew is a new load too.
    eventId: uses > 1 ? `${id ?? ''}#${uses}` : id,
    warnings: [...(rows === undefined ? [] : read.remarks), ...widening.remarks],
  };
}

/** The rows that the steps wrote, or nothing if the load id stopped them. */
async function perform({ session, relation }: LoadJob, steps: Step[]): Promise<number | undefined> {
  if (steps.length === 0) return 0;
  const title = `${relation.schema}.${relation.name}`;
  const queryId = await session.submit({ steps, cleanup: [] }, 'load');
  let outcome;
  while (!outcome) outcome = await session.outcome(queryId, 60_000);
  if (outcome.status === 'done') return outcome.rows;
  if (outcome.status === 'fenced') return undefined;
  if (outcome.status === 'failed' && !outcome.transient)
    throw new QueryError(`Nothing was loaded into ${title}: ${outcome.message}`, { queryId });
  throw new TransientError(`The load into ${title} was cut off, and may not have happened`);
}
