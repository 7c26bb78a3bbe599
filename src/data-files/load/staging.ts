import { appendFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Column } from '../../sql-text/catalog.js';
import { InputError, QueryError } from '../../base/errors.js';
import { LEDGER_SCHEMA } from '../../statements/ledger/ledger.js';
import { qualified, quoteName, quoteText, type Relation } from '../../sql-text/quoting.js';
import type { ScannedFile } from '../formats/csv-file.js';
import { formatOf, scanText } from '../formats/load-sources.js';
import { columnName, type FileColumn } from '../formats/table-reader.js';
import type { Session } from '../../runner/ports/warehouse.js';

/** A checked file that the warehouse can read: `values` gives its columns when selected from `from`. */
export interface LoadSource {
  readonly file: string;
  readonly columns: readonly FileColumn[];
  readonly values: readonly string[];
  readonly from: string;
}

export interface LoadJob {
  readonly session: Session;
  readonly relation: Relation;
  /** Where text files are staged for the embedded warehouse. Snowflake gets temporary tables. */
  readonly scratch: string | undefined;
}

const INSERT_CHARACTERS_MAX = 200_000;
const INSERT_ROWS_MAX = 5000;

export const createSchema = ({ database, schema }: Relation): string =>
  `create schema if not exists ${quoteName(database)}.${quoteName(schema)}`;

/** Checks a file, and puts it where the warehouse can select from it. The table is not touched. */
export async function stage(
  job: LoadJob,
  file: string,
  index: number,
  declared: readonly Column[],
): Promise<LoadSource> {
  const format = formatOf(file);
  if (format === 'parquet') return parquetSource(job, file);
  const scanned = await scanText(file, format, declared);
  const { columns } = scanned;
  const values = columns.map(({ type }, at) =>
    type === 'VARIANT' ? `parse_json(c${at + 1})` : `c${at + 1}::${type}`,
  );
  if (columns.length === 0) return { file, columns, values, from: '' };
  const from =
    job.scratch === undefined
      ? await stageInTable(job, scanned, index)
      : await stageInFile(scanned, join(job.scratch, `${index}.csv`));
  return { file, columns, values, from };
}

async function parquetSource({ session, scratch }: LoadJob, file: string): Promise<LoadSource> {
  const at = { file };
  if (scratch === undefined) {
    throw new InputError('Parquet can be loaded only into the local warehouse', {
      hint: 'use COPY INTO from a stage, or save the data as CSV or JSON Lines',
      at,
    });
  }
  const from = `table(tidemark_parquet(${quoteText(resolve(file))}))`;
  const found = await session.describe(`select * from ${from}`).catch((cause: unknown) => {
    if (!(cause instanceof QueryError)) throw cause;
    throw new InputError(`this is not a whole Parquet file: ${cause.message}`, {
      hint: 'export it again',
      at,
      cause,
    });
  });
  const columns = found.map(({ name, type }) => ({ name: columnName(name), type }));
  return { file, columns, values: found.map(({ name }) => quoteName(name)), from };
}

async function stageInFile(scanned: ScannedFile, path: string): Promise<string> {
  const cell = (value: string | null): string =>
    value === null ? '' : `"${value.replaceAll('"', '""')}"`;
  writeFileSync(path, '');
  for await (const rows of scanned.batches()) {
    appendFileSync(path, rows.map((row) => `${row.map(cell).join(',')}\n`).join(''));
  }
  return `table(tidemark_csv(${quoteText(path)}, ${scanned.columns.length}))`;
}

async function stageInTable(
  { session, relation }: LoadJob,
  scanned: ScannedFile,
  index: number,
): Promise<string> {
  const table = qualified({ ...relation, schema: LEDGER_SCHEMA, name: `LOAD_STAGE_${index}` });
  await session.query(createSchema({ ...relation, schema: LEDGER_SCHEMA }));
  const columns = scanned.columns.map((_, at) => `c${at + 1} varchar`);
  await session.query(`create or replace temporary table ${table} (${columns.join(', ')})`);
  const tuples: string[] = [];
  let characters = 0;
  const flush = async (): Promise<void> => {
    if (tuples.length > 0)
      await session.query(`insert into ${table} values ${tuples.splice(0).join(', ')}`);
    characters = 0;
  };
  for await (const rows of scanned.batches()) {
    for (const row of rows) {
      const tuple = `(${row.map((value) => (value === null ? 'null' : quoteText(value))).join(', ')})`;
      characters += tuple.length;
      if (tuples.push(tuple) >= INSERT_ROWS_MAX || characters >= INSERT_CHARACTERS_MAX)
        await flush();
    }
  }
  await flush();
  return table;
}
