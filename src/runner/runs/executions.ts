import { FORMATS } from '../../base/formats.js';
import { hash } from '../../base/hash.js';
import type { ActiveNode, Run } from '../records/records.js';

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

/** The input of a model's execution. */
export interface ModelInput {
  readonly format: number;
  readonly runId: string;
  /** The run's own, so that a run which was lost and made again disowns its earlier executions. */
  readonly order: string;
  readonly model: string;
  readonly leg: number;
}

/** Step Functions takes 80 of these characters in a name. */
const plain = (text: string, length: number) => text.replace(/[^\w-]/g, '_').slice(0, length);

/** The execution that should be building the node now. Starting it twice does nothing. */
export function modelExecutionOf(
  { id, order }: Pick<Run, 'id' | 'order'>,
  { node, leg = 0 }: ActiveNode,
): { name: string; input: ModelInput } {
  const unique = hash(JSON.stringify([id, order, node]), 10);
  return {
    name: `${plain(node, 40)}--${plain(id, 22)}-${unique}${leg === 0 ? '' : `-${leg}`}`,
    input: { format: FORMATS.payload, runId: id, order, model: node, leg },
  };
}
