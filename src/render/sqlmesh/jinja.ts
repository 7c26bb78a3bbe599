import type { Model } from '../../manifest/manifest.js';
import { fromJs, hostFunction, toText, type Value } from '../../template/index.js';
import { printName } from '../names.js';
import { readVar, type RenderScope } from '../scope.js';
import { boundMsOf } from './batch.js';
import { plainText } from './nodes.js';
import { projectVariables, TIME_VARIABLES, timeValue } from './variables.js';

/**
 * The scope for this style's Jinja: dbt's names, and SQLMesh's over them. Tables print under their
 * usual names, since the SQL is spliced afterwards.
 */
export function jinjaScope(
  scope: RenderScope,
  model: Model | undefined,
  stage: string,
  locals: ReadonlyMap<string, string>,
): RenderScope {
  const variables = projectVariables(scope.context.manifest.code);
  const local = (name: string): Value | undefined => {
    const sql = locals.get(name);
    return sql === undefined ? undefined : plainText(sql);
  };
  const variable = hostFunction('var', ['var_name', 'default?'], (key, fallback = null) => {
    const name = toText(key).toLowerCase();
    return (
      local(name) ??
      (variables.has(name)
        ? fromJs(readVar(scope, name, variables.get(name)))
        : readVar(scope, name, fallback))
    );
  });
  const extra: Record<string, unknown> = {
    ...Object.fromEntries([...locals.keys()].map((name) => [name, local(name)])),
    var: variable,
    blueprint_var: variable,
    gateway: hostFunction(
      'gateway',
      [],
      () => scope.context.manifest.code.sqlmesh?.gateway ?? null,
    ),
    resolve_table: hostFunction('resolve_table', ['table'], toText),
    runtime_stage: stage,
    this_model: model && printName(model.code.written),
  };
  // Reading one marks the SQL as depending on the batch or the clock, so none is read in advance.
  for (const name of TIME_VARIABLES) {
    Object.defineProperty(extra, name, { get: () => timeValue(name, boundMsOf(scope, name)) });
  }
  return { ...scope, extra, options: { ...scope.options, inputs: undefined, self: undefined } };
}
