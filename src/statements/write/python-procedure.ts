import { isRecord } from '../../base/is-record.js';
import type { Data } from '../../manifest/code.js';
import type { QueryResult } from '../../sql-text/catalog.js';
import { quoteName, quoteText } from '../../sql-text/quoting.js';

const SNOWPARK = 'snowflake-snowpark-python';
const DEFAULT_VERSION = '3.10';
const ROWS_PER_INSERT = 1000;

const textsOf = (value: unknown): string[] =>
  [value]
    .flat()
    .flatMap((it) => (typeof it === 'string' || typeof it === 'number' ? String(it) : []));

/** The anonymous procedure by which dbt-snowflake runs a Python model, and its call. */
export function procedureSql(identifier: string, config: Data, code: string): string {
  const packages = textsOf(config.packages);
  if (!packages.some((name) => name.split('==')[0] === SNOWPARK)) packages.push(SNOWPARK);
  const secrets = Object.entries(isRecord(config.secrets) ? config.secrets : {});
  const clause = (name: string, items: readonly string[]) =>
    items.length > 0 ? [`${name} = (${items.join(', ')})`] : [];
  const [version = DEFAULT_VERSION] = textsOf(config.python_version);
  const name = `${identifier.replace(/\W/g, '_').replace(/^\d/, '_$&')}__dbt_sp`;
  return [
    `WITH ${name} AS PROCEDURE ()`,
    'RETURNS STRING',
    'LANGUAGE PYTHON',
    // YAML reads an unquoted 3.10 as 3.1.
    `RUNTIME_VERSION = ${quoteText(version === '3.1' ? '3.10' : version)}`,
    ...clause('PACKAGES', packages.map(quoteText)),
    ...clause('EXTERNAL_ACCESS_INTEGRATIONS', textsOf(config.external_access_integrations)),
    ...clause(
      'SECRETS',
      secrets.map(([key, secret]) => `${quoteText(key)} = ${textsOf(secret).join('')}`),
    ),
    ...clause('IMPORTS', textsOf(config.imports).map(quoteText)),
    "HANDLER = 'main'",
    'EXECUTE AS CALLER',
    `AS ${code.includes('$$') ? quoteText(code) : `$$\n${code}\n$$`}`,
    `CALL ${name}()`,
  ].join('\n');
}

/** Makes a table of rows that were computed on this machine. */
export function storeRowsSql(table: string, { columns, rows }: QueryResult): string[] {
  const list = columns.map(({ name, type }) => `${quoteName(name)} ${type}`);
  const values = columns.map(({ type }, at) =>
    /^(VARIANT|OBJECT|ARRAY)$/.test(type)
      ? `parse_json(column${at + 1})`
      : `column${at + 1}::${type}`,
  );
  const inserts = Array.from({ length: Math.ceil(rows.length / ROWS_PER_INSERT) }, (_, part) => {
    const tuples = rows
      .slice(part * ROWS_PER_INSERT, (part + 1) * ROWS_PER_INSERT)
      .map(
        (row) =>
          `(${row.map((value) => (value === null ? 'null::varchar' : quoteText(value))).join(', ')})`,
      );
    return `insert into ${table} select ${values.join(', ')} from values ${tuples.join(', ')}`;
  });
  return [`create or replace transient table ${table} (${list.join(', ')})`, ...inserts];
}
