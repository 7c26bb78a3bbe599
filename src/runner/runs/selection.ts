import { rebuildAdvice } from '../../changes/doubt-report.js';
import { InputError } from '../../base/errors.js';
import {
  graphOf,
  isTransparent,
  modelsNamed,
  reach,
  withDescendants,
} from '../../manifest/graph.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { pipelineNamed, selectPipelineModels } from '../../triggers/pipelines.js';
import { selectModels } from '../../manifest/selectors.js';
import { accumulates } from '../../manifest/traits.js';
import type { RunRequest, Selected } from '../records/run-request.js';
import { checkApplication } from '../records/application.js';
import { selectUndone } from '../undo/selection.js';
import { checksFreshness } from '../records/test-selection.js';
import { comparedBy } from '../verify/selection.js';
import { checkTakesWhere } from './backfill-where.js';

/** The models that a request runs. It throws before anything is written if the request cannot be met. */
export function selectFor(manifest: Manifest, request: RunRequest): Selected {
  if (checksFreshness(manifest, request)) return { models: [], roots: [], warnings: [] };
  const named =
    request.pipeline === undefined
      ? selectModels(manifest, request)
      : selectPipelineModels(manifest, pipelineNamed(manifest, request.pipeline));
  if (request.kind === 'verify' || request.kind === 'repair')
    return comparedBy(manifest, named, request);
  if (request.kind === 'undo') return selectUndone(manifest, named, request);
  if (request.apply) checkApplication(manifest, request.apply);
  if (request.kind === 'accept')
    return { models: named.filter((model) => !isTransparent(model)), roots: [], warnings: [] };
  const selected =
    request.kind === 'backfill'
      ? backfillOf(manifest, named, request)
      : { models: named, roots: [], warnings: [] };
  return { ...selected, models: selected.models.filter(({ build }) => build.kind !== 'ephemeral') };
}

const isTimeless = ({ type, traits, eventTime }: Model): boolean =>
  type === 'model' && accumulates(traits) && eventTime === undefined;

const refuses = ({ build }: Model): boolean =>
  build.kind === 'incremental' && build.refusesBackfill === true;

function backfillOf(manifest: Manifest, named: readonly Model[], request: RunRequest): Selected {
  const graph = graphOf(manifest);
  const names = named.map(({ name }) => name);
  const isByTime = request.where === undefined;
  const below = withDescendants(
    graph,
    named.flatMap((model) =>
      isByTime && model.eventTime === undefined ? [] : (graph.children.get(model.name) ?? []),
    ),
  );
  const roots = named.filter(({ name }) => !below.has(name));
  if (!isByTime) roots.forEach(checkTakesWhere);
  const impossible = isByTime && roots.find(isTimeless);
  if (impossible) {
    throw new InputError(
      `${impossible.name} has no event_time, so no range of it can be told apart`,
      {
        at: impossible,
        hint: `give --where with a condition on its rows, or set event_time${rebuildAdvice(impossible)}`,
      },
    );
  }
  const allowed = selectModels(manifest, { select: [], exclude: request.exclude });
  const passesOn = (name: string) =>
    modelsNamed(graph, [name]).some(refuses) ? [] : graph.children.get(name);
  const reached = request.downstream ? reach(names, passesOn) : new Set(names);
  // A snapshot's history cannot be redone, and a seed has no time.
  const candidates = allowed.filter(({ name, type }) => reached.has(name) && type === 'model');
  // Any other child with no event time follows its parent's journal.
  const hasNoScope = (model: Model) =>
    isByTime ? isTimeless(model) : accumulates(model.traits) && !roots.includes(model);
  const left = candidates.filter(
    (model) => (hasNoScope(model) && model.traits.history.value === 'own') || refuses(model),
  );
  return {
    models: candidates.filter((model) => !left.includes(model)),
    roots: roots.map(({ name }) => name),
    warnings: left.slice(0, 50).map((model) => {
      const why = refuses(model)
        ? 'has disable_restatement'
        : `${isByTime ? 'has no event_time and ' : ''}runs only its own query`;
      return `${model.name} ${why}, so it was not redone${rebuildAdvice(model)}`;
    }),
  };
}
