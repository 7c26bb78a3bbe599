import { assetsIn, modelOfAsset } from './assets.js';
import { didYouMean, InputError, type Place } from '../base/errors.js';
import { graphOf } from '../manifest/graph.js';
import type { Manifest, Model, Test } from '../manifest/manifest.js';
import { selectModels } from '../manifest/selectors.js';
import { selectTests } from '../manifest/test-selectors.js';
import type { Pipeline } from '../manifest/settings.js';

/** Where a pipeline's setting is written. */
export type PipelinePlaces = (name: string, key: 'select' | 'when' | 'vars') => Place;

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

/** The tests of a pipeline that has `tests_only`. */
export const selectPipelineTests = (project: Manifest, { select, exclude }: Pipeline): Test[] =>
  selectTests(project, { select, exclude });

/** The models that a run of the pipeline works on, each after its parents. */
export function selectPipelineModels(project: Manifest, pipeline: Pipeline): readonly Model[] {
  if (!pipeline.testsOnly) return selectModels(project, pipeline);
  if (selectPipelineTests(project, pipeline).length > 0) return [];
  throw new InputError('it has tests_only, and selects no test', {
    hint: 'select models or sources that have tests',
  });
}

/** Refuses pipelines that select nothing, wait on an unknown model, or would trigger each other for ever. */
export function checkPipelines(project: Manifest, placeOf: PipelinePlaces): void {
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

const builtByEach = new WeakMap<Manifest, ReadonlyMap<Pipeline, ReadonlySet<string>>>();

/** The pipelines whose runs build the model. */
export function pipelinesBuilding(project: Manifest, model: string): Pipeline[] {
  const built =
    builtByEach.get(project) ??
    new Map(project.pipelines.map((pipeline) => [pipeline, builtBy(project, pipeline)]));
  builtByEach.set(project, built);
  return project.pipelines.filter((pipeline) => built.get(pipeline)?.has(model));
}

function builtBy(project: Manifest, pipeline: Pipeline, placeOf = IN_FILE): Set<string> {
  try {
    const models = selectPipelineModels(project, pipeline);
    return new Set((pipeline.verify ?? pipeline.freshness) ? [] : models.map(({ name }) => name));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`pipeline "${pipeline.name}": ${error.message}`, {
      at: placeOf(pipeline.name, 'select'),
      hint: error.hint,
    });
  }
}

function awaitedModels(project: Manifest, pipeline: Pipeline, placeOf: PipelinePlaces): string[] {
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
