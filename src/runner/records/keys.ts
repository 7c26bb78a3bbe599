import { hash } from '../../base/hash.js';
import { type Relation, qualified } from '../../sql-text/quoting.js';
import type { AssetState, PipelineState } from '../../triggers/conditions.js';
import { upgradeRecord, upgradeProgress } from './format-1.js';
import { builtTableKey } from './built-tables.js';
import type { Key } from './key.js';
import type { GateRecord } from './test-results.js';
import type { ModelRecord, Run, ModelProgress, RunPointer } from './records.js';
import { modelProgress, modelRecord } from './schemas/model.js';
import { run, runPointer } from './schemas/run.js';
import { gateRecord } from './schemas/tests.js';
import { assetState, knownLoad, pipelineState } from './schemas/triggers.js';

const POINTER = { store: 'runPointer', schema: runPointer } as const;

export const keys = {
  asset: (asset: string): Key<AssetState> => ({
    partition: `asset#${hash(asset, 32)}`,
    sort: 'state',
    store: 'asset',
    schema: assetState,
  }),
  /** A load id that has left its asset's item. */
  load: (asset: string, id: string): Key<true> => ({
    partition: keys.asset(asset).partition,
    sort: `load#${id}`,
    store: 'load',
    schema: knownLoad,
  }),
  pipeline: (name: string): Key<PipelineState> => ({
    partition: `pipeline#${name}`,
    sort: 'state',
    store: 'pipeline',
    schema: pipelineState,
  }),
  /** By table, since the lease keeps a table to one writer. */
  model: (relation: Relation): Key<ModelRecord> => ({
    partition: `model#${qualified(relation)}`,
    sort: 'state',
    store: 'model',
    schema: modelRecord,
    upgrade: upgradeRecord,
  }),
  gate: (name = ''): Key<GateRecord> => ({
    partition: 'gates',
    sort: name,
    store: 'gate',
    schema: gateRecord,
  }),
  builtTable: builtTableKey,
  run: (id: string): Key<Run> => ({
    partition: `run#${id}`,
    sort: 'run',
    store: 'run',
    schema: run,
  }),
  progress: (runId: string, model = ''): Key<ModelProgress> => ({
    partition: `run#${runId}`,
    sort: `model#${model}`,
    store: 'progress',
    schema: modelProgress,
    upgrade: upgradeProgress,
  }),
  /** Runs that are not yet cleaned up after. */
  active: (runId = ''): Key<RunPointer> => ({ partition: 'active', sort: runId, ...POINTER }),
  history: (order = ''): Key<RunPointer> => ({ partition: 'history', sort: order, ...POINTER }),
};
