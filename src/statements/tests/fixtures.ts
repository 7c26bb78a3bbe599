import { didYouMean, ModelError } from '../../base/errors.js';
import type { Fixture } from '../../manifest/unit-test.js';
import type { Column } from '../../sql-text/catalog.js';
import { foldName, quoteName, quoteText } from '../../sql-text/quoting.js';

type Rows = Extract<Fixture, { rows: unknown }>;

/** A column whose type, if it has none, follows from its values. */
export type FixtureColumn = Pick<Column, 'name'> & Partial<Column>;

/** Letter case counts only where two columns differ by it. */
export function findFixtureColumn<T extends FixtureColumn>(
  written: string,
  columns: readonly T[],
  what: string,
): T {
  const found =
    columns.find(({ name }) => name === written) ??
    columns.find(({ name }) => name.toUpperCase() === foldName(written).toUpperCase());
  if (found) return found;
  const names = columns.map(({ name }) => name.toLowerCase());
  const hint = didYouMean(written, names, `it has ${names.join(', ')}`);
  throw new ModelError(`${what} has no column "${written}" (${hint})`);
}

export const namesIn = ({ rows, types = {} }: Rows): string[] => [
  ...new Set([types, ...rows].flatMap((row) => Object.keys(row))),
];

/** The input's columns if they are known, and otherwise those that the fixture names. */
export function columnsFor(fixture: Rows, known: readonly Column[] | undefined): FixtureColumn[] {
  const columns: readonly FixtureColumn[] =
    known ?? [...new Set(namesIn(fixture).map(foldName))].map((name) => ({ name }));
  const declared = new Map(
    Object.entries(fixture.types ?? {}).map(([name, type]) => [foldName(name), type]),
  );
  return columns.map(({ name, type }) => ({ name, type: declared.get(name) ?? type }));
}

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

/** As in dbt, a value that does not fit its column is NULL. */
function typedSql(value: unknown, type: string): string {
  // A length that the warehouse inferred from other rows would refuse a longer text.
  if (type.startsWith('VARCHAR'))
    return `${value === null ? 'null' : quoteText(textOf(value))}::varchar`;
  if (value === null) return `null::${type}`;
  const text = quoteText(textOf(value));
  if (type === 'VARIANT')
    return typeof value === 'string' ? `to_variant(${text})` : `parse_json(${text})`;
  if (/^GEO/i.test(type)) return `try_to_${type}(${text})`;
  return /^(ARRAY|OBJECT)/i.test(type)
    ? `parse_json(${text})::${type}`
    : `try_cast(${text} as ${type})`;
}

const isNumeric = (value: unknown): boolean => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(textOf(value));

function untypedSql(value: unknown, areNumbers: boolean): string {
  if (value !== null && typeof value === 'object') return `parse_json(${quoteText(textOf(value))})`;
  return typeof value === 'string' && !areNumbers ? quoteText(value) : textOf(value);
}

/** A query for the fixture's rows. A column that a row does not name is NULL. */
export function fixtureSql(fixture: Rows, columns: readonly FixtureColumn[], what: string): string {
  if (columns.length === 0)
    throw new ModelError(`${what} does not exist and its fixture names no column: build it first`);
  const rows = (fixture.rows.length > 0 ? fixture.rows : [{}]).map(
    (row) =>
      new Map<FixtureColumn, unknown>(
        Object.entries(row).map(([name, value]) => [findFixtureColumn(name, columns, what), value]),
      ),
  );
  const numeric = columns.filter(
    (column) => fixture.isCsv && rows.every((row) => isNumeric(row.get(column) ?? 0)),
  );
  const selects = rows.map((row) => {
    const values = columns.map((column) => {
      const [value, { name, type }] = [row.get(column) ?? null, column];
      const sql =
        type === undefined ? untypedSql(value, numeric.includes(column)) : typedSql(value, type);
      return `${sql} as ${quoteName(name)}`;
    });
    return `select ${values.join(', ')}`;
  });
  return selects.join('\nunion all ') + (fixture.rows.length > 0 ? '' : ' limit 0');
}
