import type { Contract } from '../../manifest/code.js';
import type { Column } from '../../sql-text/catalog.js';
import { parenthesized, quoteName, quoteText } from '../../sql-text/quoting.js';
import type { Step } from '../../sql-text/script.js';

export const NULL_IN_CONTRACT =
  'its contract has a not_null constraint on a column with null values';

/** The query with the contract's columns, in its order and of its types. */
export const contractedSql = ({ columns }: Contract, query: string): string => {
  const list = columns.map(
    ({ name, type }) => `cast(${quoteName(name)} as ${type}) as ${quoteName(name)}`,
  );
  return `select ${list.join(', ')} from ${parenthesized(query)} as tidemark_contracted`;
};

/** A query whose columns have the declared types, in the warehouse's own spelling. */
export const declaredTypesSql = ({ columns }: Contract): string =>
  `select ${columns.map(({ name, type }) => `cast(null as ${type}) as ${quoteName(name)}`).join(', ')}`;

/** As in dbt, length, precision and scale do not count. */
const familyOf = ({ type }: Column): string => type.replace(/\(.*/s, '');

export function findBreaches(declared: readonly Column[], selected: readonly Column[]): string[] {
  const named = (columns: readonly Column[], { name }: Column) =>
    columns.find((it) => it.name === name);
  const extra = selected.filter((column) => !named(declared, column));
  return [
    ...extra.map(({ name }) => `${name} is selected and not declared`),
    ...declared.flatMap((column) => {
      const found = named(selected, column);
      if (!found) return `${column.name} is declared and not selected`;
      const [is, wanted] = [familyOf(found), familyOf(column)];
      return is === wanted ? [] : `${column.name} is ${is} and declared as ${wanted}`;
    }),
  ];
}

/** A table that was there before its contract, and the embedded warehouse, have no NOT NULL of their own. */
export function notNullSteps(contract: Contract | undefined, rows: string): Step[] {
  const names = (contract?.columns ?? []).filter(({ notNull }) => notNull).map(({ name }) => name);
  if (names.length === 0) return [];
  const cases = names.map(
    (name) => `when count(${quoteName(name)}) < count(*) then ${quoteText(name)}`,
  );
  const sql = `select case ${cases.join(' ')} end from ${rows} as tidemark_written`;
  return [{ kind: 'check', label: NULL_IN_CONTRACT, sql }];
}
