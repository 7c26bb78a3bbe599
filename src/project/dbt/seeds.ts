import type { Column } from '../../sql-text/catalog.js';
import { foldName } from '../../sql-text/quoting.js';
import { valuesQuery } from '../../render/values-query.js';
import type { Config } from './config.js';
import type { Project } from '../project.js';
import { doubtAbout, isWholeWithPoint } from '../../data-files/seed-doubts.js';
import { parsesItself } from './seed-spellings.js';
import type { Style } from '../../data-files/formats/column-profile.js';

const ADVISED_QUERY_BYTES = 1_000_000;
const TYPE = /^[a-z][\w ]*(\( *\d+ *(, *\d+ *)?\))?[a-z ]*$/i;
const KEPT_AS_TEXT = /^(n?(var)?char|string|text|variant|object|array|binary)/i;

export async function seedQuery(project: Project, file: string, config: Config): Promise<string> {
  const [{ parseTable }, { findLayout }] = await Promise.all([
    import('../../data-files/formats/csv.js'),
    import('../../data-files/formats/layout.js'),
  ]);
  const text = project.read(file);
  const delimiter = delimiterOf(config);
  const types = typesOf(config);
  const typeOf = (name: string) => types.get(name.toUpperCase());
  const keepsText = (name: string) => KEPT_AS_TEXT.test(typeOf(name) ?? '');
  const warn = project.notes.warn.bind(project.notes);
  // A column with a declared type must be read, however the file spells it.
  const keepsRegional = (name: string, style: Style) =>
    !typeOf(name) && parsesItself(project, style);
  const table = parseTable(text, file, {
    delimiter,
    keepsText,
    keepsRegional,
    warn,
    padsRows: true,
  });

  const header = config.flag('quote_columns') ? findLayout(text, file, delimiter).header : [];
  const inferred = ({ name, type }: Column, index: number): string => {
    const values = table.rows.map((row) => row[index] ?? null);
    const doubt = type === 'VARCHAR' ? doubtAbout(name, values) : undefined;
    if (doubt) project.notes.warn({ file }, `${doubt}, or declare it in column_types`);
    return isWholeWithPoint(type, values) ? 'NUMBER(38,0)' : type;
  };
  const columns = table.columns.map((column, index) => ({
    name: header.find((written) => written.toUpperCase() === column.name) ?? column.name,
    type: typeOf(column.name) ?? inferred(column, index),
  }));
  const sql = valuesQuery(columns, table.rows);
  if (project.manifest.environment.snowflake && sql.length > ADVISED_QUERY_BYTES) {
    const size = (sql.length / 1e6).toFixed(1);
    const advice = 'Snowflake advises at most 1 MB, so load it as a source instead';
    project.notes.warn({ file }, `this seed is a query of ${size} MB; ${advice}`);
  }
  return sql;
}

function delimiterOf(config: Config): string | undefined {
  const given = config.value('delimiter');
  const delimiter = given === '\\t' ? '\t' : given;
  if (delimiter === undefined) return undefined;
  if (typeof delimiter === 'string' && /^[^"\n]$/.test(delimiter)) return delimiter;
  throw config.wrong('delimiter', 'one character');
}

/** By name in upper case. A folder's `column_types` may name columns that this seed lacks. */
function typesOf(config: Config): Map<string, string> {
  const types = Object.entries(config.mapping('column_types')).map(([name, type]) => {
    if (typeof type === 'string' && TYPE.test(type.trim())) {
      return [foldName(name).toUpperCase(), type.trim()] as const;
    }
    const message = `the type of ${name} in column_types is not a type: ${JSON.stringify(type)}`;
    throw config.error('column_types', message, 'write one such as varchar(10) or "number(12, 2)"');
  });
  return new Map(types);
}
