import type { Column } from '../../sql-text/catalog.js';
import { didYouMean, InputError } from '../../base/errors.js';
import type { FileColumn } from './table-reader.js';

export const columnIn = (columns: readonly Column[], name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => column.name.toUpperCase() === name.toUpperCase());

/** In a table that exists, the heading "Sold on" also finds SOLD_ON. */
export const columnFor = (columns: readonly Column[], heading: string): Column | undefined =>
  columnIn(columns, heading) ?? columnIn(columns, heading.replace(/[\s-]+/g, '_'));

const scaleOf = (type: string): number | undefined => {
  const scale = /^NUMBER\(\d+,(\d+)\)/.exec(type)?.[1];
  return scale === undefined ? undefined : Number(scale);
};

const precisionOf = (type: string): number => Number(/\d+/.exec(type)?.[0]);

const TIMES = ['DATE', 'TIMESTAMP_NTZ', 'TIMESTAMP_LTZ', 'TIMESTAMP_TZ'];

/** The type that holds the values of both without loss, if both are numbers or both are times. */
export function widerType(own: string, other: string): string | undefined {
  if (own === other) return own;
  if (TIMES.includes(own) && TIMES.includes(other)) {
    return TIMES.indexOf(own) >= Math.min(TIMES.indexOf(other), 2) ? own : other;
  }
  const [a, b] = [scaleOf(own), scaleOf(other)];
  if (a === undefined || b === undefined) {
    const numeric = [own, other].every((type) => /^(NUMBER|FLOAT)/.test(type));
    return numeric ? 'FLOAT' : undefined;
  }
  if (a >= b && (a > 0 || other !== 'NUMBER(37,0)')) return own;
  return `NUMBER(${b === 0 ? 37 : Math.max(precisionOf(own), precisionOf(other))},${b})`;
}

/** The columns of a new table that takes all of the files. */
export function combinedColumns(files: readonly (readonly FileColumn[])[]): Column[] {
  const all = files.flat();
  const firsts = all.filter(
    (column) => all.find(({ name }) => name.toUpperCase() === column.name.toUpperCase()) === column,
  );
  return firsts.map(({ name }) => {
    const types = all
      .filter((column) => column.name.toUpperCase() === name.toUpperCase() && !column.empty)
      .map(({ type }) => type);
    const fallback = types.includes('VARIANT') ? 'VARIANT' : 'VARCHAR';
    return {
      name,
      type: types.reduce((a, b) => widerType(a, b) ?? fallback, types[0] ?? 'VARCHAR'),
    };
  });
}

export function requireColumn(
  columns: readonly Column[],
  name: string,
  table: string,
  file: string,
): Column {
  const found = columnFor(columns, name);
  if (found) return found;
  const names = columns.map((column) => column.name);
  throw new InputError(`${table} has no column "${name}"`, {
    hint: didYouMean(name, names, `add it with ALTER TABLE, or use only: ${names.join(', ')}`),
    at: { file },
  });
}
