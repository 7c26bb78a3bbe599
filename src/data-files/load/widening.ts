import { InputError } from '../../base/errors.js';
import type { Column } from '../../sql-text/catalog.js';
import { qualified, quoteName } from '../../sql-text/quoting.js';
import type { LoadJob, StagedRows } from './sources.js';

export interface Widening extends Column {
  readonly reason: string;
  /** ALTER COLUMN can raise a length or a precision, and nothing else. */
  readonly isInPlace: boolean;
}

const TIMES = ['DATE', 'TIMESTAMP_NTZ', 'TIMESTAMP_LTZ', 'TIMESTAMP_TZ'];
const sizeOf = (type: string) => /^NUMBER\((\d+),(\d+)\)/.exec(type)?.slice(1).map(Number) ?? [];

/** The type that holds both, and a condition for a value that `current` would not keep as it is. */
function findWider(current: string, { type, value }: StagedRows['columns'][0]) {
  const kept = `try_cast(${value}::varchar as ${current})`;
  const lost = `${kept} is distinct from ${value}`;
  const length = /^VARCHAR\((\d+)/.exec(current)?.[1];
  if (length) return { wider: 'VARCHAR', lost: `length(${value}::varchar) > ${length}` };
  if (TIMES.includes(current) && TIMES.indexOf(current) < Math.min(TIMES.indexOf(type), 2))
    return { wider: type, lost };
  const [precision, scale = 0] = sizeOf(current);
  if (precision === undefined) return undefined;
  if (type === 'VARCHAR')
    return { wider: type, lost: `${kept}::varchar is distinct from ${value}` };
  if (type === 'FLOAT') return { wider: type, lost };
  const [ownPrecision, ownScale = 0] = sizeOf(type);
  if (ownPrecision === undefined) return undefined;
  const most = Math.max(scale, ownScale);
  const digits = Math.max(precision - scale, ownPrecision - ownScale);
  return {
    wider:
      type === 'NUMBER(37,0)' && most === 0
        ? type
        : `NUMBER(${Math.min(38, digits + most)},${most})`,
    lost,
  };
}

/** The columns that would round or cut a value, each with a type that does not. */
export async function findWidenings(
  { session, isEmbedded, relation }: LoadJob,
  staged: readonly StagedRows[],
  findTarget: (column: StagedRows['columns'][0]) => Column,
): Promise<Widening[]> {
  const widenings = new Map<string, Widening>();
  for (const { from, columns } of staged) {
    for (const column of columns) {
      const { name, type } = findTarget(column);
      const current = widenings.get(name)?.type ?? type;
      const found = current === column.type ? undefined : findWider(current, column);
      if (!found) continue;
      const [row] = (
        await session.query(`select ${column.value} from ${from} where ${found.lost} limit 1`)
      ).rows;
      if (!row) continue;
      const { wider } = found;
      const reason = `${row[0]?.slice(0, 80) ?? ''} does not fit ${relation.name}.${name}, which is ${type}`;
      const isInPlace =
        wider.slice(0, 6) === type.slice(0, 6) &&
        !TIMES.includes(type) &&
        sizeOf(wider)[1] === sizeOf(type)[1];
      if (!isInPlace && !isEmbedded) {
        const hint = `make the column ${wider}: Snowflake cannot do that without replacing the table`;
        throw new InputError(reason, { hint, at: column });
      }
      widenings.set(name, { name, type: wider, reason, isInPlace });
    }
  }
  return [...widenings.values()];
}

export function widenSql({ relation }: LoadJob, widenings: readonly Widening[]): string[] {
  const table = qualified(relation);
  if (widenings.every(({ isInPlace }) => isInPlace))
    return widenings.map(
      ({ name, type }) =>
        `alter table ${table} alter column ${quoteName(name)} set data type ${type}`,
    );
  const casts = widenings.map(
    ({ name, type }) => `${quoteName(name)}::${type} as ${quoteName(name)}`,
  );
  return [
    `create or replace table ${table} as select * replace (${casts.join(', ')}) from ${table}`,
  ];
}
