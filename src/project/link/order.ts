import { InputError } from '../../base/errors.js';
import { isUncompiled, type Model } from '../../manifest/manifest.js';
import { qualified } from '../../sql-text/quoting.js';

/** Each model after its `parents` and its `after`, and otherwise as given. */
export function inOrder(models: readonly Model[]): Model[] {
  const byName = new Map(models.map((model) => [model.name, model]));
  const done = new Set<Model>();
  const open = new Set<Model>();
  const visit = (model: Model) => {
    open.add(model);
    return { model, waiting: [...model.parents, ...model.after].reverse() };
  };
  for (const start of models) {
    const path = done.has(start) ? [] : [visit(start)];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const name = top.waiting.pop();
      const next = name === undefined ? undefined : byName.get(name);
      if (name === undefined) {
        open.delete(top.model);
        done.add(top.model);
        path.pop();
      } else if (next && open.has(next)) throw cycleError([...open], next);
      else if (next && !done.has(next)) path.push(visit(next));
    }
  }
  return [...done];
}

function cycleError(path: readonly Model[], start: Model): InputError {
  const names = [...path.slice(path.indexOf(start)), start].map(({ name }) => name);
  return new InputError(`models read each other in a cycle: ${names.join(' → ')}`, {
    hint: names.length === 2 ? 'use {{ this }} for its own table' : 'remove one of these refs',
    at: { file: start.file },
  });
}

/** Two models with one table would overwrite each other's rows. */
export function refuseTwins(models: readonly Model[]): void {
  const seen = new Map<string, Model>();
  const claim = (model: Model, what: string, hint: string) => {
    const first = seen.get(what);
    if (first)
      throw new InputError(`${first.file} ${what} too`, { hint, at: { file: model.file } });
    seen.set(what, model);
  };
  for (const model of models) {
    claim(model, `is named "${model.name}"`, 'rename one of them');
    if (model.build.kind === 'ephemeral' || isUncompiled(model)) continue;
    claim(model, `builds ${qualified(model.relation)}`, 'give one of them another alias or schema');
  }
}
