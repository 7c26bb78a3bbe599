import { InputError } from '../../base/errors.js';
import { type Model, findBatching } from '../../manifest/manifest.js';
import { accumulates } from '../../manifest/traits.js';

/** Refuses a model whose stored rows cannot be redone by a condition. */
export function checkTakesWhere(model: Model): void {
  const refuse = (problem: string, hint: string) =>
    new InputError(`${model.name} ${problem}, so --where does not apply`, { at: model, hint });
  if (findBatching(model)) throw refuse('is written in batches', 'give --start and --end');
  if (model.type !== 'model') throw refuse(`is a ${model.type}`, 'select an incremental model');
  if (!accumulates(model.traits))
    throw refuse('is built whole', 'run it, or select an incremental model');
}
