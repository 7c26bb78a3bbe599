import { FORMATS } from '../../base/formats.js';
import { hash } from '../../base/hash.js';
import type { Run } from '../records/records.js';

/** The input of an execution that carries on a run. */
export interface Continuation {
  readonly format: number;
  readonly continues: string;
  readonly leg: number;
  readonly input: unknown;
}

/** The execution that should be carrying the run now. Both parts follow from the run, so starting it twice does nothing. */
export function executionOf({ id, leg, input }: Pick<Run, 'id' | 'leg' | 'input'>): {
  name: string;
  input: string;
} {
  if (leg === 0) return { name: id, input: JSON.stringify(input) };
  const continuation: Continuation = { format: FORMATS.payload, continues: id, leg, input };
  return { name: `${id.slice(0, 60)}-${hash(id, 6)}-${leg}`, input: JSON.stringify(continuation) };
}
