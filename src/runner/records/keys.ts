import { hash } from '../../base/hash.js';
import { type Relation, qualified } from '../../sql-text/quoting.js';
import type { AssetState, PipelineState } from '../../triggers/conditions.js';
import { upgradeRecord, upgradeProgress } from './format-1.js';
import type { Key } from './key.js';
import type { ModelRecord, Run, ModelProgress, RunPointer } from './records.js';

export const keys = {
  asset: (asset: string): Key<AssetState> => ({
    partition: `asset#${hash(asset, 32)}`,
    sort: 'state',
  }),
  /** A load id that has left its asset's item. */
  load: (asset: string, id: string): Key<true> => ({
    partition: keys.asset(asset).partition,
    sort: `load#${id}`,
  }),
  pipeline: (name: string): Key<PipelineState> => ({
    partition: `pipeline#${name}`,
    sort: 'state',
  }),
  /** By table, since the lease keeps a table to one writer. */
  model: (relation: Relation): Key<ModelRecord> => ({
    partition: `model#${qualified(relation)}`,
    sort: 'state',
    upgrade: upgradeRecord,
  }),
  run: (id: string): Key<Run> => ({ partition: `run#${id}`, sort: 'run' }),
  progress: (runId: string, model = ''): Key<ModelProgress> => ({
    partition: `run#${runId}`,
    sort: `model#${model}`,
    upgrade: upgradeProgress,
  }),
  /** Runs that are not yet cleaned up after. */
  active: (runId = ''): Key<RunPointer> => ({ partition: 'active', sort: runId }),
  history: (order = ''): Key<RunPointer> => ({ partition: 'history', sort: order }),
};
