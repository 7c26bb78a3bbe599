import type { HookCode } from '../manifest/code.js';
import type { Manifest, Model } from '../manifest/manifest.js';
import { splitStatements } from '../sql-text/lexer.js';
import type { HookStatement, ModelResult, RenderContext, RenderOptions } from './contract.js';
import { renderHook } from './body.js';
import { describeModel } from './dbt/graph.js';
import { nodesOf } from './lookup.js';
import { evaluate } from './query.js';
import type { Setting } from './replay.js';
import { subjectOfModel, subjectOfOperation } from './scope.js';

async function statementsOf(setting: Setting, hook: HookCode): Promise<string[]> {
  return splitStatements((await evaluate(setting, (scope) => renderHook(scope, hook))).value);
}

export async function renderHooks(
  context: RenderContext,
  model: Model,
  when: 'pre' | 'post',
  options: RenderOptions,
): Promise<HookStatement[]> {
  const statements: HookStatement[] = [];
  const setting = { context, subject: subjectOfModel(model), options };
  for (const hook of when === 'pre' ? model.code.preHooks : model.code.postHooks) {
    for (const sql of await statementsOf(setting, hook)) {
      statements.push({ sql, transaction: hook.transaction });
    }
  }
  return statements;
}

const runHooks = ({ code }: Manifest, when: 'start' | 'end') =>
  when === 'start' ? code.onRunStart : code.onRunEnd;

export const hasRunHooks = (manifest: Manifest, when: 'start' | 'end'): boolean =>
  runHooks(manifest, when).length > 0;

export async function renderRunHooks(
  context: RenderContext,
  when: 'start' | 'end',
  results: readonly ModelResult[],
): Promise<string[]> {
  const statements: string[] = [];
  const extra = when === 'end' ? describeResults(context.manifest, results) : {};
  for (const hook of runHooks(context.manifest, when)) {
    const subject = subjectOfOperation(`on-run-${when}`, hook.package, hook.file);
    const setting = { context, subject, extra, options: { incremental: false } };
    statements.push(...(await statementsOf(setting, hook)));
  }
  return statements;
}

function describeResults(manifest: Manifest, results: readonly ModelResult[]) {
  const ran = results.flatMap((result) => {
    const model = nodesOf(manifest).models.get(result.model);
    return model && model.build.kind !== 'ephemeral' ? [{ ...result, model }] : [];
  });
  const places = new Map(
    ran
      .filter(({ status }) => status === 'success')
      .map(({ model }) => [model.code.written.database, model.code.written.schema] as const)
      .map((place) => [place.join('.'), place]),
  );
  return {
    schemas: [...new Set([...places.values()].map(([, schema]) => schema))],
    database_schemas: [...places.values()],
    results: ran.map(({ model, status, message, rows, durationMs }) => ({
      node: describeModel(manifest, model),
      status,
      message,
      failures: null,
      timing: [],
      thread_id: 'main',
      execution_time: durationMs / 1000,
      adapter_response: { _message: message, code: status.toUpperCase(), rows_affected: rows },
    })),
  };
}
