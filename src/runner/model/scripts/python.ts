import { ModelError } from '../../../base/errors.js';
import type { PythonCode } from '../../../manifest/code.js';
import { type PythonHandler, renderPythonHandler } from '../../../render/python/handler.js';
import { qualified, quoteText } from '../../../sql-text/quoting.js';
import { run } from '../../../sql-text/script.js';
import { createSchemaSql } from '../../../statements/ddl/tables.js';
import { pythonRowsOf } from '../../../statements/ledger/python-rows.js';
import { procedureSql, storeRowsSql } from '../../../statements/write/python-procedure.js';
import type { PreparedScript, ScriptInput } from '../../records/build-plan.js';
import type { BuildContext } from '../context.js';
import { unfenced } from './commit.js';

/** Snowpark's local testing holds every table in memory. */
const LOCAL_ROWS_MAX = 200_000;

async function runLocally(
  { ports, session }: BuildContext,
  handler: PythonHandler,
): Promise<string[]> {
  if (!ports.runPython) throw new ModelError('a Python model cannot run here');
  const tables = [];
  for (const name of handler.inputs) {
    const result = await session.query(`select * from ${name} limit ${LOCAL_ROWS_MAX + 1}`);
    if (result.rows.length > LOCAL_ROWS_MAX)
      throw new ModelError(
        `${name} has over ${LOCAL_ROWS_MAX} rows, which is the most that a Python model can read locally`,
      );
    tables.push({ name, ...result });
  }
  return storeRowsSql(
    handler.output,
    await ports.runPython({ code: handler.code, output: handler.output, tables }),
  );
}

/** Runs the model's function, whose rows are then written as a query's would be. */
export async function preparePython(
  context: BuildContext,
  at: ScriptInput,
  python: PythonCode,
  incremental: boolean,
): Promise<PreparedScript> {
  const { model, render, ports, ledger, isPreview } = context;
  const { written, config } = model.code;
  const handler = await renderPythonHandler(render, model, python, incremental);
  const statements =
    ports.warehouse.capabilities.inProcess && !isPreview
      ? await runLocally(context, handler)
      : [`execute immediate ${quoteText(procedureSql(written.identifier, config, handler.code))}`];
  // What follows depends on the columns that the function gives.
  const after = isPreview ? { ...at.plan, tasks: [] } : { ...at.plan, isReady: true };
  return unfenced(at, [createSchemaSql(ledger.stages), ...statements].map(run), after);
}

/** The write, which drops the function's rows however it ends. */
export function droppingPythonRows(
  { model, run: { id } }: BuildContext,
  { script, attempt }: PreparedScript,
): PreparedScript {
  const drop = `drop table if exists ${qualified(pythonRowsOf(model.relation, id))}`;
  return {
    script: { ...script, cleanup: [...script.cleanup, drop] },
    attempt: { ...attempt, storesFailures: false },
  };
}
