import type { WrittenName } from '../../manifest/code.js';
import { InputError } from '../../base/errors.js';
import { defaultAliasName, defaultSchemaName } from '../../render/dbt/builtin-macros.js';
import { contextOf } from '../../render/dbt/context.js';
import { describeSubject } from '../../render/dbt/graph.js';
import { overrideOf } from '../../render/dbt/macros.js';
import { NAME_PARTS } from '../../render/names.js';
import type { Subject } from '../../render/scope.js';
import { callValue, fromJs, toText } from '../../template/index.js';
import type { Config } from './config.js';
import { quotingIn } from './project-code.js';
import type { Project } from '../project.js';
import { resolveTags } from '../../render/dbt/yaml-values.js';

const RESERVED = new Set(
  `all alter and any as between by check column connect create current delete distinct drop else
  exists following for from grant group having ilike in increment insert intersect into is like minus
  not null of on or order qualify regexp revoke rlike row rows sample select set some start table
  tablesample then to trigger union unique update values whenever where with`.split(/\s+/),
);

const needsQuotes = (text: string): boolean =>
  !/^([A-Za-z_][\w$]*|".+")$/.test(text) || RESERVED.has(text.toLowerCase());

/** A part that could not stand unquoted, such as `2024-sales` or `order`, is folded and quoted. */
export function printable(name: WrittenName): WrittenName {
  const { database, schema, identifier } = name;
  const parts = { database, schema, identifier };
  const quoting = { database: false, schema: false, identifier: false, ...name.quoting };
  for (const part of NAME_PARTS) {
    if (quoting[part] || !needsQuotes(parts[part])) continue;
    [parts[part], quoting[part]] = [parts[part].toUpperCase(), true];
  }
  return NAME_PARTS.some((part) => quoting[part]) ? { ...parts, quoting } : parts;
}

interface Naming {
  readonly version?: string | undefined;
  /** In place of a `schema` setting. */
  readonly schema?: string;
  /** It has no table, so a macro need not name it. */
  readonly mayBeBlank?: boolean;
}

/** Where something is built, by the project's `generate_*_name` macros or else by dbt's rules. */
export function nameOf(
  project: Project,
  subject: Subject,
  config: Config,
  { version, schema: schemaDefault, mayBeBlank = false }: Naming = {},
): WrittenName {
  const { code, environment } = project.manifest;
  const generated = (what: string, custom: string | undefined, otherwise: string): string => {
    const name = `generate_${what}_name`;
    const override = overrideOf(code, name, subject.package);
    if (!override) return otherwise;
    const macro = contextOf(project.scope(subject)).macros.inPackage(
      override.package,
      override.name,
    );
    const node = fromJs({
      ...(resolveTags(describeSubject(project.manifest, subject)) as object),
      version: version ?? null,
    });
    const result = callValue(macro ?? null, [custom ?? null, node]);
    const text = result === null ? '' : toText(result).trim();
    if (text !== '') return text;
    if (what === 'database') return environment.database;
    if (mayBeBlank) return otherwise;
    throw new InputError(`${name} gave no name for ${subject.file}`, {
      hint: `make it return a name when its first argument is ${custom ?? 'none'}`,
      at: override,
    });
  };
  const isSnapshot = subject.kind === 'snapshot';
  const [database, alias] = [config.text('database'), config.text('alias')];
  const schema = config.text('schema') ?? schemaDefault;
  return printable({
    database:
      (isSnapshot ? config.text('target_database') : undefined) ??
      generated('database', database, database ?? environment.database),
    schema:
      (isSnapshot ? config.text('target_schema') : undefined) ??
      generated('schema', schema, defaultSchemaName(environment.schema, schema)),
    identifier: generated('alias', alias, alias ?? defaultAliasName(subject.name, version)),
    quoting: quotingIn(config.mapping('quoting'), { file: subject.file }, code.quoting),
  });
}
