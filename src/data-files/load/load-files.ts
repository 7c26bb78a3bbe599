import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Column } from '../../sql-text/catalog.js';
import { describePlace, InputError, QueryError, TransientError } from '../../base/errors.js';
import { LEDGER_SCHEMA } from '../../statements/ledger/ledger.js';
import type { Step } from '../../sql-text/script.js';
import {
  foldName,
  qualified,
  quoteName,
  quoteText,
  type Relation,
} from '../../sql-text/quoting.js';
import { columnIn, combinedColumns, requireColumn, widerType } from '../formats/load-columns.js';
import { withSession, type Warehouse } from '../../runner/ports/warehouse.js';
import { findMisfit, refuseSerials } from './misfits.js';
import { createSchema, stage, type LoadJob, type LoadSource } from './staging.js';

export interface Load {
  readonly relation: Relation;
  readonly rows: number;
  /** This load id had been used for the table before, and nothing was added. */
  readonly duplicate: boolean;
  readonly warnings: readonly string[];
}

const PART = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*`;

/** Appends the files to a table by column name: all of them, or none. */
export async function loadFiles(
  warehouse: Warehouse,
  table: string,
  files: string[],
  loadId?: string,
): Promise<Load> {
  const path = pathOf(table);
  if (files.length === 0)
    throw new InputError('there is no file to load', { hint: 'name one or more' });
  const scratch = warehouse.capabilities.inProcess
    ? mkdtempSync(join(tmpdir(), 'tidemark-load-'))
    : undefined;
  try {
    return await withSession(warehouse, { tag: { kind: 'load' } }, async (session) => {
      const [home] = (await session.query('select current_database(), current_schema()')).rows;
      const [name = '', schema = home?.[1] ?? 'PUBLIC', database = home?.[0] ?? ''] =
        path.toReversed();
      return load({ session, relation: { database, schema, name }, scratch }, files, loadId);
    });
  } finally {
    if (scratch !== undefined) rmSync(scratch, { recursive: true, force: true });
  }
}

function pathOf(table: string): string[] {
  if (!new RegExp(`^(${PART})(\\.(${PART})){0,2}$`, 'u').test(table)) {
    throw new InputError(`"${table}" is not the name of a table`, {
      hint: 'write TABLE, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, with double quotes around an unusual part',
    });
  }
  return [...table.matchAll(new RegExp(PART, 'gu'))].map(([part]) => foldName(part));
}

async function load(
  job: LoadJob,
  files: readonly string[],
  loadId: string | undefined,
): Promise<Load> {
  const { session, relation } = job;
  const target = qualified(relation);
  const title = `${relation.schema}.${relation.name}`;
  const [entry] = await session.inspect([relation]);
  if (entry && entry.kind !== 'table') {
    throw new InputError(`${title} is a ${entry.kind.replace('_', ' ')}`, {
      hint: 'load into a table',
    });
  }
  const stageAll = async (declared: readonly Column[]): Promise<LoadSource[]> => {
    const staged: LoadSource[] = [];
    for (const file of files) staged.push(await stage(job, file, staged.length, declared));
    return staged;
  };
  let sources = await stageAll(entry?.columns ?? []);
  const columns = entry?.columns ?? combinedColumns(sources.map((source) => source.columns));
  if (columns.length === 0) {
    throw new InputError('the file has no columns', {
      hint: 'add rows to it',
      at: { file: files[0] ?? '' },
    });
  }
  // What one file had as numbers, another may have shown to be text, which stays as written.
  const retyped = ({ name, type }: Column): boolean =>
    type !== 'VARCHAR' && columnIn(columns, name)?.type === 'VARCHAR';
  if (!entry && sources.some((source) => source.columns.some(retyped)))
    sources = await stageAll(columns);
  refuseSerials(sources, columns);
  const warnings = sources.flatMap(({ file, columns: own }) =>
    own.flatMap(({ doubt }) =>
      doubt ? `${describePlace({ file, line: doubt.line })}: ${doubt.text}` : [],
    ),
  );

  const inserts = sources
    .filter((source) => source.columns.length > 0)
    .map((s) => insertOf(s, columns, target, title));
  const prepare = entry
    ? await widening(job, columns, sources, title)
    : [
        createSchema(relation),
        `create table if not exists ${target} (${columns.map((c) => `${quoteName(c.name)} ${c.type}`).join(', ')})`,
      ];
  const record = recordOf(relation, loadId);
  const steps: Step[] = [
    ...[...prepare, ...record.prepare].map((sql) => ({ kind: 'run', sql }) as const),
    { kind: 'begin' },
    ...record.steps,
    ...inserts.map((sql) => ({ kind: 'write', sql }) as const),
    { kind: 'commit' },
  ];
  const queryId = await session.submit({ steps, cleanup: [] }, 'load');
  let outcome;
  while (!outcome) outcome = await session.outcome(queryId, 60_000);
  if (outcome.status === 'done')
    return { relation, rows: outcome.rows, duplicate: false, warnings };
  if (outcome.status === 'fenced') return { relation, rows: 0, duplicate: true, warnings: [] };
  if (outcome.status !== 'failed' || outcome.transient) {
    throw new TransientError(`The load into ${title} was cut off, and may not have happened`);
  }
  // On Snowflake another load may have begun to use the new table.
  if (!entry && job.scratch !== undefined) await session.query(`drop table if exists ${target}`);
  throw (
    (await findMisfit(session, sources, columns, title)) ??
    new QueryError(`Nothing was loaded into ${title}: ${outcome.message}`, { queryId })
  );
}

/** The MERGE locks the table of load ids, so of two loads with one id only the first inserts. */
function recordOf(
  relation: Relation,
  loadId: string | undefined,
): { prepare: string[]; steps: Step[] } {
  if (loadId === undefined) return { prepare: [], steps: [] };
  const loads = { database: relation.database, schema: LEDGER_SCHEMA, name: 'LOADS' };
  const sql =
    `merge into ${qualified(loads)} known using (select ${quoteText(qualified(relation))} as target, ${quoteText(loadId)} as id) given ` +
    'on known.target = given.target and known.id = given.id ' +
    'when not matched then insert (target, id, loaded_at) values (given.target, given.id, sysdate())';
  const table = `create table if not exists ${qualified(loads)} (target varchar, id varchar, loaded_at timestamp_ntz)`;
  return { prepare: [createSchema(loads), table], steps: [{ kind: 'fence', sql }] };
}

function insertOf(
  source: LoadSource,
  columns: readonly Column[],
  target: string,
  title: string,
): string {
  const wanted = source.columns.map(({ name }) => requireColumn(columns, name, title, source.file));
  // As text, an epoch is read in the unit that its size suggests.
  const values = source.values.map((value, index) =>
    source.columns[index]?.type.startsWith('NUMBER') && wanted[index]?.type.startsWith('TIMESTAMP')
      ? `${value}::varchar`
      : value,
  );
  const names = wanted.map(({ name }) => quoteName(name));
  return `insert into ${target} (${names.join(', ')}) select ${values.join(', ')} from ${source.from}`;
}

/**
 * A value is never rounded or cut to fit its column. Locally the column is widened, since its type
 * was usually inferred from the first file. On Snowflake that is left to the table's owner.
 */
async function widening(
  job: LoadJob,
  columns: readonly Column[],
  sources: readonly LoadSource[],
  title: string,
): Promise<string[]> {
  const widened = new Map<string, string>();
  for (const { file, from, values, columns: own } of sources) {
    for (const [index, { name, type }] of own.entries()) {
      const column = requireColumn(columns, name, title, file);
      const current = widened.get(column.name) ?? column.type;
      const wider = widerType(current, type) ?? current;
      if (wider === current) continue;
      const value = values[index] ?? '';
      const narrowed = `try_cast(${value}::varchar as ${current})`;
      const lost = await job.session.query(
        `select ${value} from ${from} where ${narrowed} is distinct from ${value} limit 1`,
      );
      if (lost.rows.length === 0) continue;
      if (job.scratch === undefined) {
        throw new InputError(
          `${lost.rows[0]?.[0] ?? ''} does not fit ${title}.${column.name}, which is ${current}`,
          {
            hint: `make the column ${wider}`,
            at: { file },
          },
        );
      }
      widened.set(column.name, wider);
    }
  }
  if (widened.size === 0) return [];
  const casts = [...widened].map(
    ([name, type]) => `${quoteName(name)}::${type} as ${quoteName(name)}`,
  );
  const target = qualified(job.relation);
  return [
    `create or replace table ${target} as select * replace (${casts.join(', ')}) from ${target}`,
  ];
}
