import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { SeedRows } from '../../../manifest/code.js';
import { qualified, quoteName, quoteText } from '../../../sql-text/quoting.js';
import { run, type Step } from '../../../sql-text/script.js';
import { createSchemaSql, dropTableSql } from '../../../statements/ddl/tables.js';
import { replacementName } from '../../../statements/ledger/ledger.js';
import {
  castCellSql,
  fileRowsSql,
  insertPieceSql,
  stageColumnsSql,
} from '../../../statements/write/staged-rows.js';
import type { PreparedScript, ScriptInput } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import { unfenced } from './commit.js';

export interface SeedQuery {
  readonly sql: string;
  /** Refuses a table that does not have every row. */
  readonly check: (table: string) => Step;
}

/**
 * The next script for a seed whose rows are in a file. Snowflake is sent one piece a script, so no
 * worker has to outlive the whole seed, and the staging table says which piece is next.
 */
export async function prepareSeedRows(
  context: BuildContext,
  at: ScriptInput,
  { file, hash, columns, pieceEnds, rowCount }: SeedRows,
  build: (seed: SeedQuery) => Promise<PreparedScript>,
): Promise<PreparedScript> {
  const { ports, ledger, session } = context;
  const list = columns.map(
    (column, index) => `${castCellSql(column, index)} as ${quoteName(column.name)}`,
  );
  const problem = quoteText('its stored rows are damaged: delete .tidemark/cache, or deploy again');
  const check = (table: string): Step => ({
    kind: 'check',
    label: 'seed',
    sql: `select ${problem} from (select count(*) as n from ${table}) where n <> ${rowCount}`,
  });
  const buildFrom = (from: string) =>
    build({ sql: `select ${list.join(', ')} from ${from}`, check });
  const path = join(ports.manifest.seedFolder ?? '', file);
  if (ports.warehouse.capabilities.inProcess) return buildFrom(fileRowsSql(path, columns.length));

  // Named by version and content, so attempts share it, and a later commit drops it as a stray.
  const name = replacementName(ledger, at.state.version, `rows_${hash}`);
  const stage = { ...ledger.asides, name };
  const table = qualified(stage);
  const exists = !context.isPreview && (await session.inspect([stage])).length > 0;
  const sent = exists
    ? await session.query(`select count(distinct piece) from ${table}`)
    : undefined;
  const piece = Number(sent?.rows[0]?.[0] ?? 0);
  const end = pieceEnds[piece];
  if (end !== undefined && !context.isPreview) {
    const lines = await text(
      createReadStream(path, { start: pieceEnds[piece - 1] ?? 0, end: end - 1 }),
    );
    const create = [
      createSchemaSql(stage),
      `create transient table if not exists ${table} ${stageColumnsSql(columns.length)}`,
    ];
    const steps = [...(exists ? [] : create), insertPieceSql(table, columns.length, piece, lines)];
    return unfenced(at, steps.map(run), at.plan);
  }
  // A piece whose reply was lost may have been sent twice.
  const { script, attempt } = await buildFrom(`(select distinct * from ${table})`);
  return { attempt, script: { ...script, steps: [...script.steps, run(dropTableSql(stage))] } };
}
