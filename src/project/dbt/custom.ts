import type { CustomWrite, MacroCode, ProjectCode } from '../../manifest/code.js';
import { overrideOf } from '../../render/dbt/macros.js';
import { macrosOf } from '../../render/lookup.js';
import type { Notes } from '../notes.js';
import type { Config } from './config.js';

const BUILT_IN = [
  'view',
  'table',
  'incremental',
  'dynamic_table',
  'snapshot',
  'seed',
  'ephemeral',
  'test',
];

/** It only adds to another materialization, which Tidemark has no macro for. */
const delegates = ({ text, name }: MacroCode): boolean =>
  /\bmaterialization_\w+\s*\(/.test(text.replace(name, ''));

/** As in dbt, one for Snowflake beats a default one, and only the root project can replace dbt's own. */
function findMaterialization(code: ProjectCode, name: string): MacroCode | undefined {
  const named = (adapter: string) =>
    code.macros.find((it) => it.name === `materialization_${name}_${adapter}`);
  const found = named('snowflake');
  if (!BUILT_IN.includes(name)) return found ?? named('default');
  const replaces =
    ['view', 'table', 'incremental'].includes(name) && found?.package === code.package;
  return replaces && !delegates(found) ? found : undefined;
}

/** For each of dbt's strategies, the macros that write its SQL. */
const STRATEGY_MACROS: Readonly<Record<string, readonly string[]>> = {
  default: ['get_incremental_default_sql', 'get_incremental_merge_sql', 'get_merge_sql'],
  merge: ['get_incremental_merge_sql', 'get_merge_sql'],
  append: ['get_incremental_append_sql', 'get_insert_into_sql'],
  'delete+insert': ['get_incremental_delete_insert_sql', 'get_delete_insert_merge_sql'],
};

function findStrategy(code: ProjectCode, name: string, home: string): CustomWrite | undefined {
  const macro = `get_incremental_${name.replace('+', '_')}_sql`;
  if (Object.hasOwn(STRATEGY_MACROS, name)) {
    const isOverridden = STRATEGY_MACROS[name]?.some((each) => overrideOf(code, each, home));
    return isOverridden ? { role: 'override', macro } : undefined;
  }
  if (['microbatch', 'insert_overwrite', 'changed_keys'].includes(name)) return undefined;
  const [owner] = [...macrosOf(code)].find(([, macros]) => macros.has(macro)) ?? [];
  return owner === undefined ? undefined : { role: 'strategy', macro, package: owner };
}

/** The project's own macro that writes the model, if one does. */
export function findCustomWrite(
  code: ProjectCode,
  config: Config,
  home: string,
): CustomWrite | undefined {
  const materialized = config.text('materialized') ?? 'view';
  const macro = findMaterialization(code, materialized);
  if (macro) return { role: 'materialization', macro: macro.name, package: macro.package };
  if (materialized !== 'incremental') return undefined;
  return findStrategy(code, config.text('incremental_strategy') ?? 'default', home);
}

const NOT_CALLED =
  /^(snowflake__|default__)?((get_)?create_(table|view)_as(_sql)?|snapshot_\w+|build_snapshot_\w+|(create|reset)_csv_table|load_csv_rows|get_test_sql|get_where_subquery|collect_freshness|get_incremental_(microbatch|insert_overwrite)_sql|apply_grants|(un)?set_query_tag|process_schema_changes|run_hooks)$/;

/** Names the root project's overrides of macros that Tidemark's own SQL takes the place of. */
export function reportUncalledOverrides(notes: Notes, code: ProjectCode): void {
  for (const macro of code.macros.filter((it) => it.package === code.package)) {
    const [, name = ''] = /^materialization_(\w+)_snowflake$/.exec(macro.name) ?? [];
    if (BUILT_IN.includes(name) && findMaterialization(code, name) !== macro)
      notes.warn(macro, `this ${name} materialization has no effect: Tidemark's own is used`);
    else if (NOT_CALLED.test(macro.name))
      notes.warn(
        macro,
        `${macro.name} has no effect on what Tidemark writes itself, only where a template calls it`,
      );
  }
}
