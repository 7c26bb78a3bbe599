import type { Model } from '../../../manifest/manifest.js';
import { isoInstant } from '../../../time/time-text.js';
import { chosenModels } from '../../change/prepare.js';
import type { Command } from '../../context.js';
import { print } from '../../output/print.js';
import { type Facts, readFacts } from '../../homes/stored-facts.js';
import { modelStatus } from './models.js';
import { pipelineStatus } from './pipelines.js';
import { type Status, statusLines } from './text.js';

export const statusOf = (facts: Facts, models: readonly Model[]): Status => ({
  environment: facts.manifest.environment.name,
  at: isoInstant(facts.nowMs),
  pipelines: facts.manifest.pipelines.map((pipeline) => pipelineStatus(facts, pipeline)),
  models: models
    .filter(({ name }) => facts.models.has(name))
    .map((model) => modelStatus(facts, model)),
  gates: facts.gates
    .filter(({ errors, warnings }) => errors.length + warnings.length > 0)
    .map(({ name, runId, errors, warnings }) => ({ name, runId, errors, warnings })),
});

export default (async (context, _args, { select = [], exclude = [] }) => {
  const { manifest } = await context.compile();
  const models = await chosenModels(context, manifest, { select, exclude });
  const status = statusOf(
    await readFacts(await context.store(), manifest, context.clock.nowMs()),
    models,
  );
  print(context, status, () => statusLines(status, context.flags));
  return 0;
}) satisfies Command<{ readonly select?: readonly string[]; readonly exclude?: readonly string[] }>;
