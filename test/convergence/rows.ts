import { DAY_MS } from '../../src/time/calendar.js';

/** Every source and model has these columns, so that any shape can read any other. */
export interface Row {
  readonly id: number | null;
  readonly shop: number | null;
  readonly ts: number;
  /** Above zero, so a sum that loses a row shrinks. */
  readonly amount: number;
  /** From the dimension, and NULL above the join. */
  readonly rate: number | null;
  readonly deleted: number;
  readonly updated_at: number;
  readonly loaded_at: number;
}

export type Column = keyof Row;
/** The rows of each relation that is stored, by its name. */
export type Tables = Readonly<Record<string, readonly Row[]>>;

export const COLUMNS: readonly Column[] = [
  'id',
  'shop',
  'ts',
  'amount',
  'rate',
  'deleted',
  'updated_at',
  'loaded_at',
];
export const isTime = (column: Column) => column === 'ts' || column.endsWith('_at');

export const BEGIN = '2031-05-01';
export const BEGIN_MS = Date.parse(BEGIN);
/** A key that moves goes up by this much. */
export const KEY_MOVE = 500;
/** Rows that are inserted and deleted again during one run have ids from here. */
export const FLEETING_ID = 9000;

export const dayOf = (ms: number) => Math.floor(ms / DAY_MS) * DAY_MS;
export const timeText = (ms: number) => new Date(ms).toISOString().slice(0, 16).replace('T', ' ');
export const sumOf = (rows: readonly Row[]) => rows.reduce((sum, { amount }) => sum + amount, 0);
export const maxOf = (rows: readonly Row[], column: Column) =>
  Math.max(...rows.map((row) => row[column] ?? -Infinity));

export const rowText = (row: Row) =>
  COLUMNS.map((column) => (isTime(column) ? timeText(row[column]) : (row[column] ?? 'NULL'))).join(
    '|',
  );

export function groupRows<K>(rows: readonly Row[], keyOf: (row: Row) => K): Map<K, Row[]> {
  const groups = new Map<K, Row[]>();
  for (const row of rows) groups.set(keyOf(row), [...(groups.get(keyOf(row)) ?? []), row]);
  return groups;
}

/** As EXCEPT ALL. */
export function subtractRows(rows: readonly Row[], others: readonly Row[]): Row[] {
  const unmatched = groupRows(others, rowText);
  return rows.filter((row) => !unmatched.get(rowText(row))?.pop());
}

export function withoutIdsOf(rows: readonly Row[], others: readonly Row[]): Row[] {
  const ids = new Set(others.map(({ id }) => id));
  return rows.filter(({ id }) => !ids.has(id));
}
