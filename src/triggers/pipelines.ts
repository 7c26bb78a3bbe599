import { assetsIn, modelOfAsset } from './assets.js';
import { didYouMean, InputError, type Place } from '../base/errors.js';
import { graphOf } from '../manifest/graph.js';
import type { Manifest } from '../manifest/manifest.js';
import { selectModels } from '../manifest/selectors.js';
import type { Pipeline } from '../manifest/settings.js';

type Project = Pick<Manifest, 'models' | 'sources' | 'pipelines'>;

/** Where a pipeline's setting is written. */
export type PipelinePlaces = (name: string, key: 'select' | 'when') => Place;

const IN_FILE: PipelinePlaces = () => ({ file: 'tidemark.yml' });

export function pipelineNamed({ pipelines }: Pick<Manifest, 'pipelines'>, name: string): Pipeline {
  const pipeline = pipelines.find((candidate) => candidate.name === name);
  if (pipeline) return pipeline;
  const names = pipelines.map((candidate) => candidate.name);
  const otherwise =
    names.length > 0 ? `use one of ${names.join(', ')}` : 'add it under pipelines in tidemark.yml';
  throw new InputError(`no pipeline is named "${name}"`, {
    hint: didYouMean(name, names, otherwise),
  });
}

/** Refuses pipelines that select nothing, wait on an unknown model, or would trigger each other for ever. */
export function checkPipelines(project: Project, placeOf: PipelinePlaces): void {
  const built = new Map(
    project.pipelines.map((pipeline) => [pipeline.name, builtBy(project, pipeline, placeOf)]),
  );
  const feeders = new Map(
    project.pipelines.map((pipeline) => {
      const awaited = awaitedModels(project, pipeline, placeOf);
      const feeding = [...built].filter(([, models]) => awaited.some((model) => models.has(model)));
      return [pipeline.name, feeding.map(([name]) => name)];
    }),
  );
  const cleared = new Set<string>();
  const visit = (name: string, path: readonly string[]): void => {
    if (cleared.has(name)) return;
    if (path.includes(name)) {
      const cycle = [...path.slice(path.indexOf(name)), name].reverse().join(' → ');
      throw new InputError(`pipelines trigger each other in a cycle: ${cycle}`, {
        at: placeOf(name, 'when'),
        hint: 'remove a model: asset from one of their conditions, or that model from a selection',
      });
    }
    for (const feeder of feeders.get(name) ?? []) visit(feeder, [...path, name]);
    cleared.add(name);
  };
  for (const { name } of project.pipelines) visit(name, []);
}

const builtByEach = new WeakMap<Project, ReadonlyMap<Pipeline, ReadonlySet<string>>>();

/** The pipelines whose runs build the model. */
export function pipelinesBuilding(project: Project, model: string): Pipeline[] {
  const built =
    builtByEach.get(project) ??
    new Map(project.pipelines.map((pipeline) => [pipeline, builtBy(project, pipeline)]));
  builtByEach.set(project, built);
  return project.pipelines.filter((pipeline) => built.get(pipeline)?.has(model));
}

function builtBy(project: Project, pipeline: Pipeline, placeOf = IN_FILE): Set<string> {
  try {
    const models = selectModels(project, pipeline);
    return new Set((pipeline.verify ?? pipeline.freshness) ? [] : models.map(({ name }) => name));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`pipeline "${pipeline.name}": ${error.message}`, {
      at: placeOf(pipeline.name, 'select'),
      hint: error.hint,
    });
  }
}

function awaitedModels(project: Project, pipeline: Pipeline, placeOf: PipelinePlaces): string[] {
  const { models } = graphOf(project);
  const awaited = assetsIn(pipeline.when).flatMap((asset) => modelOfAsset(asset) ?? []);
  const unbuilt = awaited.find(
    (name) => (models.get(name)?.build.kind ?? 'ephemeral') === 'ephemeral',
  );
  if (unbuilt === undefined) return awaited;
  throw new InputError(
    `pipeline "${pipeline.name}" waits on model:${unbuilt}, which no run can build`,
    {
      at: placeOf(pipeline.name, 'when'),
      hint: models.has(unbuilt)
        ? 'it is ephemeral: wait on a model that is stored'
        : didYouMean(unbuilt, models.keys(), 'name a model of this project'),
    },
  );
}
