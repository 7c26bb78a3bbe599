import type { Data } from '../manifest/code.js';
import { findDocumented } from '../manifest/documentation.js';
import { graphOf, modelsNamed, reach } from '../manifest/graph.js';
import type { Input, Manifest, Model } from '../manifest/manifest.js';
import { type Invocation, uuidFor } from './metadata.js';
import type { NodeResult } from '../render/contract.js';

const PRODUCER = 'urn:tidemark';
const SPEC = 'https://openlineage.io/spec';

const facet = (name: string, version: string, values: Data): Data => ({
  _producer: PRODUCER,
  _schemaURL: `${SPEC}/facets/${version}/${name}.json#/$defs/${name}`,
  ...values,
});

interface Job {
  readonly name: string;
  readonly runId: string;
  readonly startedAtMs: number;
  readonly endedAtMs: number;
  readonly ending: 'COMPLETE' | 'FAIL' | 'ABORT';
  readonly runFacets?: Data;
  readonly jobFacets?: Data;
  readonly inputs?: readonly Data[];
  readonly outputs?: readonly Data[];
}

/** A START and an end for the run, around those of each model that it tried. */
export function createLineageEvents(
  manifest: Manifest,
  invocation: Invocation & {
    readonly namespace: string;
    readonly name: string;
    readonly ending: Job['ending'];
  },
  outcomes: readonly NodeResult[],
): Data[] {
  const { namespace } = invocation;
  const eventsOf = (job: Job) =>
    [['START', job.startedAtMs] as const, [job.ending, job.endedAtMs] as const].map(
      ([eventType, atMs]) => ({
        eventType,
        eventTime: new Date(atMs).toISOString(),
        producer: PRODUCER,
        schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
        run: { runId: job.runId, facets: job.runFacets ?? {} },
        job: { namespace, name: job.name, facets: job.jobFacets ?? {} },
        inputs: job.inputs ?? [],
        outputs: job.outputs ?? [],
      }),
    );
  const whole = { ...invocation, runId: uuidFor(invocation.id), endedAtMs: invocation.nowMs };
  const parent = facet('ParentRunFacet', '1-0-1', {
    run: { runId: whole.runId },
    job: { namespace, name: whole.name },
  });
  const ofModels = outcomes.flatMap((outcome) => {
    const model = outcome.kind === 'model' ? graphOf(manifest).models.get(outcome.name) : undefined;
    if (!model || outcome.status === 'skipped') return [];
    const job = describeJob(manifest, model, outcome);
    return eventsOf({
      ...job,
      runId: uuidFor(`${invocation.id} ${model.name}`),
      runFacets: { parent },
    });
  });
  return eventsOf(whole).toSpliced(1, 0, ...ofModels);
}

/** It has no error's text, which may quote a row. */
function describeJob(
  manifest: Manifest,
  model: Model,
  { status, rows, startedAtMs, durationMs }: NodeResult,
): Omit<Job, 'runId'> {
  const description = findDocumented(manifest, `model:${model.name}`)?.description;
  const statistics = facet('OutputStatisticsOutputDatasetFacet', '1-0-2', { rowCount: rows ?? 0 });
  return {
    name: `${manifest.name}.${model.name}`,
    startedAtMs,
    endedAtMs: startedAtMs + durationMs,
    ending: status === 'success' ? 'COMPLETE' : 'FAIL',
    jobFacets: {
      jobType: facet('JobTypeJobFacet', '2-0-3', {
        processingType: 'BATCH',
        integration: 'TIDEMARK',
        jobType: 'MODEL',
      }),
      ...(description && {
        documentation: facet('DocumentationJobFacet', '1-0-1', { description }),
      }),
    },
    inputs: listStoredInputs(manifest, model).map((input) => describeDataset(manifest, input)),
    outputs: [
      { ...describeDataset(manifest, model), outputFacets: { outputStatistics: statistics } },
    ],
  };
}

const describeDataset = ({ environment }: Manifest, { relation }: Input): Data => ({
  namespace: `snowflake://${environment.snowflake?.account ?? 'local'}`,
  name: [relation.database, relation.schema, relation.name].join('.'),
});

/** An ephemeral model has no table, so its inputs take its place. */
function listStoredInputs(manifest: Manifest, model: Model): Input[] {
  const graph = graphOf(manifest);
  const isInlined = (it: Model) => it === model || it.build.kind === 'ephemeral';
  const reached = modelsNamed(
    graph,
    reach([model.name], (name) =>
      modelsNamed(graph, [name])
        .filter(isInlined)
        .flatMap((it) => it.parents),
    ),
  );
  const sources = new Set(reached.filter(isInlined).flatMap((it) => it.sources));
  return [
    ...reached.filter((it) => !isInlined(it)),
    ...[...sources].flatMap((name) => graph.sources.get(name) ?? []),
  ];
}
