import type { Column } from '../../sql-text/catalog.js';
import { keyOf, sameKey } from '../../sql-text/columns.js';
import { quoteName } from '../../sql-text/quoting.js';
import { duplicateKeyStep } from './keyed.js';
import { DEST, type Destination, SOURCE, type Write } from './write.js';

/** Gives each stored row the query's values of `filled` for its key. No other column or row changes. */
export function fillColumns(
  { table, stage, selected }: Destination,
  key: readonly string[],
  filled: readonly Column[],
  query: string,
): Write {
  const on = sameKey(keyOf(key, selected, DEST), keyOf(key, selected, SOURCE));
  const sets = filled.map(({ name }) => `${quoteName(name)} = ${SOURCE}.${quoteName(name)}`);
  const sql = `merge into ${table} as ${DEST} using ${stage} as ${SOURCE} on ${on} when matched then update set ${sets.join(', ')}`;
  return {
    stages: [{ name: stage, query }],
    before: [duplicateKeyStep(key, selected, stage)],
    steps: [{ kind: 'write', sql }],
    touched: { rows: table },
    newRows: stage,
  };
}
