import { createReadStream } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { InputError, QueryError } from '../../base/errors.js';
import type { Session } from '../../runner/ports/warehouse.js';
import type { Column } from '../../sql-text/catalog.js';
import { qualified, quoteName, quoteText, type Relation } from '../../sql-text/quoting.js';
import { createSchemaSql } from '../../statements/ddl/tables.js';
import { LEDGER_SCHEMA } from '../../statements/ledger/ledger.js';
import {
  castCellSql,
  fileRowsSql,
  insertPieceSql,
  stageColumnsSql,
} from '../../statements/write/staged-rows.js';
import { writeRowsFile } from '../rows-file.js';
import { openCsv } from '../table/csv-file.js';
import { openJson } from '../table/json-file.js';
import { columnName, type Table } from '../table/read-table.js';
import { readPieces, type ReadSettings, type Source } from '../table/source.js';
import { statFile } from '../text-file.js';

export interface LoadJob {
  readonly session: Session;
  readonly relation: Relation;
  readonly isEmbedded: boolean;
  readonly scratch: string;
}

/** Checked rows that the warehouse can read: each column is its `value`, selected from `from`. */
export interface StagedRows {
  readonly columns: readonly (Column & { readonly file: string; readonly value: string })[];
  readonly from: string;
}

export const isParquet = (file: string): boolean => /\.(parquet|parq|pq)$/i.test(file);

export async function openText(file: string, settings: ReadSettings): Promise<Source> {
  if (/\.(xls.?|ods|zip)$/i.test(file))
    throw new InputError('this is a workbook or an archive', {
      hint: 'save it as CSV',
      at: { file },
    });
  let isJson = /\.(jsonl?|ndjson)(\.gz)?$/i.test(file);
  for await (const start of readPieces(file, file, settings)) {
    isJson ||= /^\s*(\[\s*)?\{\s*"/.test(start);
    break;
  }
  return (isJson ? openJson : openCsv)(file, file, settings);
}

export async function stageParquet(job: LoadJob, file: string): Promise<StagedRows> {
  statFile(file);
  if (!job.isEmbedded) {
    const hint = 'use COPY INTO from a stage, or save the data as CSV or JSON Lines';
    throw new InputError('Parquet can be loaded only into the local warehouse', {
      hint,
      at: { file },
    });
  }
  const from = `table(tidemark_parquet(${quoteText(resolve(file))}))`;
  const found = await job.session.describe(`select * from ${from}`).catch((cause: unknown) => {
    if (!(cause instanceof QueryError)) throw cause;
    const message = `this is not a whole Parquet file: ${cause.message}`;
    throw new InputError(message, { hint: 'export it again', at: { file }, cause });
  });
  const columns = found.map(({ name, type }) => ({
    name: columnName(name),
    type,
    file,
    value: quoteName(name),
  }));
  return { columns, from };
}

export async function stageTable(job: LoadJob, table: Table): Promise<StagedRows> {
  const { session } = job;
  const columns = table.columns.map((column, at) => ({
    ...column,
    value: castCellSql(column, at),
  }));
  const path = join(job.scratch, 'rows.jsonl');
  const { pieceEnds } = await writeRowsFile(path, table);
  if (job.isEmbedded) return { columns, from: fileRowsSql(path, columns.length) };
  const stage = { ...job.relation, schema: LEDGER_SCHEMA, name: 'LOAD_STAGE' };
  const from = qualified(stage);
  await session.query(createSchemaSql(stage));
  await session.query(
    `create or replace temporary table ${from} ${stageColumnsSql(columns.length)}`,
  );
  for (const [piece, end] of pieceEnds.entries()) {
    const lines = await text(
      createReadStream(path, { start: pieceEnds[piece - 1] ?? 0, end: end - 1 }),
    );
    await session.query(insertPieceSql(from, columns.length, piece, lines));
  }
  return { columns, from };
}
