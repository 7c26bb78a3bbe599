import type { Column } from '../../sql-text/catalog.js';
import { InputError, QueryError } from '../../base/errors.js';
import { quoteText } from '../../sql-text/quoting.js';
import { columnFor } from '../formats/load-columns.js';
import { describeSerial, SERIAL_HINT } from '../formats/spreadsheet-damage.js';
import type { Session } from '../../runner/ports/warehouse.js';
import type { LoadSource } from './staging.js';

/** A cast would read a spreadsheet's day number as seconds since 1970. */
export function refuseSerials(sources: readonly LoadSource[], columns: readonly Column[]): void {
  for (const { file, columns: own } of sources) {
    for (const { name, serial } of own) {
      if (serial && /^(DATE|TIMESTAMP)/.test(columnFor(columns, name)?.type ?? '')) {
        const at = { file, line: serial.line };
        throw new InputError(describeSerial(name, serial), { hint: SERIAL_HINT, at });
      }
    }
  }
}

/** After a load has failed: the value that its column cannot take, if that was the cause. */
export async function findMisfit(
  session: Session,
  sources: readonly LoadSource[],
  columns: readonly Column[],
  title: string,
): Promise<InputError | undefined> {
  const refusedBy = async (type: string, value: string, from: string) => {
    const sql = `select ${value} from ${from} where ${value} is not null and try_cast(${value}::varchar as ${type}) is null limit 1`;
    try {
      return (await session.query(sql)).rows[0]?.[0] ?? undefined;
    } catch (error) {
      // TRY_CAST does not take every type, and the load's own message is still there to give.
      if (error instanceof QueryError) return undefined;
      throw error;
    }
  };
  for (const { file, from, values, columns: own } of sources) {
    for (const [index, { name, type, odd }] of own.entries()) {
      const column = columnFor(columns, name);
      if (!column || column.type === type) continue;
      // One odd value leaves the others as they were written, and a cast may refuse those too.
      const isOdd = odd && (await refusedBy(column.type, quoteText(odd.text), '(select 1) as one'));
      const text = isOdd ?? (await refusedBy(column.type, values[index] ?? '', from));
      if (text === undefined) continue;
      return new InputError(
        `${JSON.stringify(text.slice(0, 80))} does not fit ${title}.${column.name}, which is ${column.type}`,
        {
          hint: 'correct the value, or leave its cell empty; nothing was loaded',
          at: isOdd === undefined ? { file } : { file, line: odd?.line },
        },
      );
    }
  }
  return undefined;
}
