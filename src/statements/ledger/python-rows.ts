import { hash } from '../../base/hash.js';
import type { Relation } from '../../sql-text/quoting.js';
import { ledgerOf, stageOf } from './ledger.js';

/** Where a Python model's function leaves its rows. A procedure of another run cannot write there. */
export const pythonRowsOf = (table: Relation, runId: string): Relation =>
  stageOf(ledgerOf(table), hash(runId, 12), 'PYTHON');
