import { qualified } from '../../sql-text/quoting.js';
import type { Step } from '../../sql-text/script.js';
import type { Ledger } from '../ledger/ledger.js';

export const ORIGIN_MOVED = 'origin-moved';

/** Refuses if the other environment has committed since `version`: the clones may then be of different commits. */
export const originMovedStep = ({ fence }: Ledger, version: number): Step => ({
  kind: 'check',
  label: ORIGIN_MOVED,
  sql: `select to_varchar(version) from ${qualified(fence)} where version <> ${version}`,
});
