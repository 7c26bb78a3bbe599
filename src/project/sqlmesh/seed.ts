import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { TypedColumn } from '../../manifest/code.js';
import { plainText } from '../../render/sqlmesh/nodes.js';
import { rowsQuery } from '../../render/sqlmesh/typed-rows.js';
import { valuesQuery } from '../../render/values-query.js';
import type { Project } from '../project.js';
import { parsesItself } from '../dbt/seed-spellings.js';
import type { Header } from './header.js';

const KEPT_AS_TEXT = /^(n?(var)?char|string|text|variant|object|array|binary)/i;

/** The file is relative to the model's own, or with `$root/` to the project. */
export function seedFileOf(project: Project, options: Header): string {
  const path =
    options.text('path')?.replaceAll('\\', '/') ??
    options.wrong('path', 'a file', "write kind SEED (path '../seeds/name.csv')");
  const file = path.startsWith('$root/')
    ? posix.normalize(path.slice(6))
    : posix.join(posix.dirname(options.at.file), path);
  return existsSync(join(project.directory, file))
    ? file
    : options.wrong('path', 'a file that exists', `nothing is at ${file}`);
}

/** With `declared` columns, the table has those and no others. */
export async function seedSql(
  project: Project,
  file: string,
  options: Header,
  declared: readonly TypedColumn[] | undefined,
): Promise<string> {
  const { parseTable } = await import('../../data-files/formats/csv.js');
  const settings = options.pairs('csv_settings');
  for (const key of settings.keys()) {
    if (key !== 'delimiter') project.notes.warn(options.at, `the CSV setting ${key} has no effect`);
  }
  const given = settings.get('delimiter');
  const delimiter = given === undefined ? undefined : plainText(given);
  if (delimiter !== undefined && delimiter.length !== 1)
    options.wrong('csv_settings', 'given a delimiter of one character');
  const isNamed = (name: string) => (column: TypedColumn) =>
    plainText(column.name).toUpperCase() === name.toUpperCase();
  const keepsText = (name: string) => KEPT_AS_TEXT.test(declared?.find(isNamed(name))?.type ?? '');
  const warn = project.notes.warn.bind(project.notes);
  const { columns, rows } = parseTable(project.read(file), file, {
    delimiter,
    keepsText,
    warn,
    padsRows: true,
    keepsRegional: (_, style) => !declared && parsesItself(project, style),
  });
  if (!declared) return valuesQuery(columns, rows);
  const positions = declared.map(({ name }) => {
    const position = columns.findIndex(isNamed(plainText(name)));
    return position >= 0
      ? position
      : options.wrong(
          'path',
          `a file with the column ${name}`,
          `${file} has ${columns.map((each) => each.name).join(', ')}`,
        );
  });
  return rowsQuery(
    declared,
    rows.map((row) => positions.map((position) => row[position] ?? null)),
  );
}
