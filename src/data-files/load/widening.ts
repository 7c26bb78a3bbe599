import type { Column } from '../../sql-text/catalog.js';
import { qualified, quoteName } from '../../sql-text/quoting.js';
import type { FileColumn } from '../table/read-table.js';
import { refuse } from '../text-file.js';
import type { LoadJob, StagedRows } from './sources.js';

const TIMES = ['DATE', 'TIMESTAMP_NTZ', 'TIMESTAMP_LTZ', 'TIMESTAMP_TZ'];
const sizeOf = (type: string) => /^NUMBER\((\d+),(\d+)\)/.exec(type)?.slice(1).map(Number) ?? [];

/** The type that holds both, if `current` might not hold every value of `type`. */
function findWider(current: string, type: string): string | undefined {
  if (current.startsWith('VARCHAR(')) return 'VARCHAR';
  if (TIMES.includes(current))
    return TIMES.indexOf(current) < Math.min(TIMES.indexOf(type), 2) ? type : undefined;
  const [[precision, scale = 0], [ownPrecision, ownScale = 0]] = [sizeOf(current), sizeOf(type)];
  if (precision === undefined || type === current) return undefined;
  if (ownPrecision === undefined) return /^(VARCHAR|FLOAT)$/.test(type) ? type : undefined;
  if (type === 'NUMBER(37,0)' && scale === 0) return type;
  const most = Math.max(scale, ownScale);
  return `NUMBER(${Math.min(38, Math.max(precision - scale, ownPrecision - ownScale) + most)},${most})`;
}

/** Holds for a value, of type `type`, that a column of type `column` would not keep as it is. */
function lostSql(value: string, type: string, column: string): string {
  if (column.startsWith('VARCHAR(')) return `length(${value}::varchar) > ${column.slice(8, -1)}`;
  const kept = `try_cast(${value}::varchar as ${column})`;
  return `${type === 'VARCHAR' ? `${kept}::varchar` : kept} is distinct from ${value}`;
}

/** A plain cast to text would cut a timestamp to milliseconds, and round a FLOAT. */
function widenSql(column: string, type: string, wider: string): string {
  if (wider === 'VARCHAR' && type === 'FLOAT') return `to_json(to_variant(${column}))`;
  if (wider !== 'VARCHAR' || !type.startsWith('TIMESTAMP')) return `${column}::${wider}`;
  const zone = type.startsWith('TIMESTAMP_NTZ') ? '' : 'TZH:TZM';
  return `to_char(${column}, 'YYYY-MM-DD HH24:MI:SS.FF9${zone}')`;
}

/** Statements that widen each column which would round or cut a value, and a line on each. */
export async function planWidening(
  { session, isEmbedded, relation }: LoadJob,
  staged: readonly StagedRows[],
  findTarget: (column: FileColumn) => Column,
  isStored: boolean,
) {
  const table = qualified(relation);
  const findFirst = async (value: string, from: string, condition: string) =>
    (await session.query(`select ${value} from ${from} where ${condition} limit 1`)).rows[0]?.[0];
  const [widened, remarks] = [new Map<string, string>(), [] as string[]];
  const casts = new Map<string, string>();
  let isInPlace = true;
  for (const { from, columns, values } of staged) {
    for (const [index, column] of columns.entries()) {
      const { name, type } = findTarget(column);
      const [value = '', current = type] = [values[index], widened.get(name)];
      const wider = column.misfit ? 'VARCHAR' : findWider(current, column.type);
      const lost =
        column.misfit ??
        (wider && (await findFirst(value, from, lostSql(value, column.type, current))));
      if (!wider || !lost) continue;
      const reason = `${lost.slice(0, 80)} does not fit ${relation.name}.${name}, which is ${type}`;
      // ALTER COLUMN can raise a length or a precision, and nothing else.
      isInPlace &&=
        !TIMES.includes(type) && wider[0] === type[0] && sizeOf(wider)[1] === sizeOf(type)[1];
      const own = quoteName(name);
      const rounds =
        wider === 'FLOAT' &&
        isStored &&
        (await findFirst(own, table, `${own}::float::${type} <> ${own}`));
      if (rounds || (!isInPlace && !isEmbedded))
        refuse(column, reason, `make the column ${wider} yourself, or correct the value`);
      widened.set(name, wider);
      casts.set(name, `${widenSql(own, type, wider)} as ${own}`);
      remarks.push(`${reason}, so the column is now ${wider}`);
    }
  }
  const types = [...widened].map(([name, type]) => [quoteName(name), type] as const);
  const replaced = [...casts.values()].join(', ');
  const statements = isInPlace
    ? types.map(([name, type]) => `alter table ${table} alter column ${name} set data type ${type}`)
    : [`create or replace table ${table} as select * replace (${replaced}) from ${table}`];
  return { statements, remarks };
}
