import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { didYouMean, InputError, QueryError, TransientError } from '../../base/errors.js';
import { type Warehouse, withSession } from '../../runner/ports/warehouse.js';
import type { Column } from '../../sql-text/catalog.js';
import { foldName, qualified, quoteName } from '../../sql-text/quoting.js';
import { run, type Step } from '../../sql-text/script.js';
import { createSchemaSql, dropTableSql } from '../../statements/ddl/tables.js';
import { readTable } from '../table/read-table.js';
import type { ReadSettings } from '../table/source.js';
import { openLoadIds } from './load-ids.js';
import {
  isParquet,
  type LoadJob,
  openText,
  type StagedRows,
  stageParquet,
  stageTable,
} from './sources.js';
import { findWidenings, widenSql } from './widening.js';

export type LoadOptions = Partial<ReadSettings> & { readonly id?: string | undefined };

const PART = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*`;

/** The heading "Sold on" also finds SOLD_ON. */
const findColumn = (columns: readonly Column[], heading: string) =>
  columns.find(({ name }) => name === heading) ??
  columns.find(({ name }) => name.toUpperCase() === heading.toUpperCase()) ??
  columns.find(({ name }) => name.toUpperCase() === heading.replace(/[\s-]+/g, '_').toUpperCase());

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
  const { session, relation } = job;
  const title = `${relation.schema}.${relation.name}`;
  const [entry] = await session.inspect([relation]);
  if (entry && entry.kind !== 'table')
    throw new InputError(`${title} is a ${entry.kind.replace('_', ' ')}`, {
      hint: 'load into a table',
    });
  const ids = await openLoadIds(job);
  // A type that only an earlier file suggested gives way to codes. One that a person declared does not.
  const takesCodes = entry && (await ids.isMadeByLoad(entry));
  const settings: ReadSettings = { purpose: 'load', nulls: ['', 'NULL', 'null', '\\N'], ...given };
  const staged: StagedRows[] = [];
  const sources = [];
  for (const file of files) {
    if (isParquet(file)) staged.push(await stageParquet(job, file));
    else sources.push(await openText(file, settings));
  }
  const read = await readTable(sources, settings, (heading) => {
    const column = findColumn(entry?.columns ?? staged.flatMap(({ columns }) => columns), heading);
    return column && { ...column, takesCodes };
  });
  if (read.columns.length > 0) staged.push(await stageTable(job, read));
  const all = staged.flatMap(({ columns }) => columns);
  const columns = entry?.columns ?? all.filter((column) => findColumn(all, column.name) === column);
  if (columns.length === 0)
    throw new InputError('the file has no columns', {
      hint: 'add rows to it',
      at: { file: files.join(', ') },
    });
  const findTarget = ({ name, file }: StagedRows['columns'][0]): Column => {
    const found = findColumn(columns, name);
    if (found) return found;
    const names = columns.map((column) => column.name);
    const hint = didYouMean(
      name,
      names,
      `add it with ALTER TABLE, or use only: ${names.join(', ')}`,
    );
    throw new InputError(`${title} has no column "${name}"`, { hint, at: { file } });
  };
  const widenings = await findWidenings(job, staged, findTarget);
  const definitions = columns.map(({ name, type }) => `${quoteName(name)} ${type}`).join(', ');
  const define = entry
    ? widenings.slice(0, 1).map(() => ids.releaseSql(entry))
    : [
        createSchemaSql(relation),
        `create table if not exists ${qualified(relation)} (${definitions})`,
      ];
  await perform(job, [...ids.createSql, ...define, ...widenSql(job, widenings)].map(run));

  const [table] = await session.inspect([relation]);
  const inserts = staged.map(({ columns: own, from }): Step => {
    const names = own.map((column) => quoteName(findTarget(column).name)).join(', ');
    const values = own.map(({ value }) => value).join(', ');
    return {
      kind: 'write',
      sql: `insert into ${qualified(relation)} (${names}) select ${values} from ${from}`,
    };
  });
  if (!table) throw new TransientError(`${title} was dropped during the load`);
  const begin = ids.beginSteps(table, !entry, id);
  const rows = await perform(job, [...begin, ...inserts, { kind: 'commit' }]).catch(
    async (error: unknown) => {
      // On Snowflake another load may have begun to use the new table.
      if (!entry && job.isEmbedded && error instanceof QueryError)
        await session.query(dropTableSql(relation));
      throw error;
    },
  );
  const widened = widenings.map(({ reason, type }) => `${reason}, so the column is now ${type}`);
  const uses = id === undefined ? 1 : await ids.countUses(id);
  return {
    rows: rows ?? 0,
    duplicate: rows === undefined,
    // To a pipeline, the same id in a table that was made anew is a new load too.
    eventId: uses > 1 ? `${id ?? ''}#${uses}` : id,
    warnings: [...(rows === undefined ? [] : read.remarks), ...widened],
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
