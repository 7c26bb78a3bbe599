import { pipelineNamed } from '../../triggers/pipelines.js';
import { cancelRun } from '../runs/end-run.js';
import { evaluate, setPaused } from '../triggers/evaluate.js';
import type { Relation } from '../../sql-text/quoting.js';
import { dropOrphans } from '../drop/orphans.js';
import type { Ports } from '../ports/ports.js';
import { expireUndoPoints } from '../undo/expire-points.js';
import { reap, sweep } from './sweep.js';

/** What a schedule or an operator asks of the sweeper. */
export type SweeperRequest =
  | { readonly chore: 'sweep' | 'reap' }
  /** `cron` is one pipeline's own schedule, which need not wait for the next sweep. */
  | { readonly chore: 'pause' | 'resume' | 'cron'; readonly pipeline: string }
  /** Only those of them that no model builds. */
  | { readonly chore: 'drop'; readonly tables: readonly Relation[] }
  | { readonly chore: 'cancel'; readonly runId: string };

export async function handleSweeperRequest(ports: Ports, request: SweeperRequest): Promise<void> {
  switch (request.chore) {
    case 'sweep':
      await sweep(ports);
      return expireUndoPoints(ports);
    case 'reap':
      return reap(ports);
    case 'pause':
    case 'resume':
      return setPaused(
        ports,
        pipelineNamed(ports.manifest, request.pipeline),
        request.chore === 'pause',
      );
    case 'cron':
      await evaluate(ports, pipelineNamed(ports.manifest, request.pipeline), 'schedule');
      return;
    case 'drop':
      return dropOrphans(ports, request.tables);
    case 'cancel':
      await cancelRun(ports, request.runId);
  }
}
