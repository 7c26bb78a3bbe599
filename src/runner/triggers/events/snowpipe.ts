import type { AssetUpdate } from '../../../triggers/assets.js';
import { DAY_MS } from '../../../time/calendar.js';
import { explain } from '../../../base/errors.js';
import type { Settings } from '../../../manifest/settings.js';
import { quoteText } from '../../../sql-text/quoting.js';
import { parseInstant } from '../../../time/time-text.js';
import type { Ports } from '../../ports/ports.js';
import { type Session, withSession } from '../../ports/warehouse.js';
import { boundedId, textAt } from '../../../triggers/bus-event.js';

type PipePorts = Pick<Ports, 'warehouse' | 'clock' | 'log'> & {
  readonly manifest: Pick<Settings, 'ingestion'>;
};

/** Load ids are not remembered for ever, so an idle pipe's last load must stop being reported. */
const REPORTED_FOR_MS = 13 * DAY_MS;

/**
 * Snowpipe sends no event on success, so each sweep asks. A pipe's last load is reported at every
 * poll under one id, and so counts once. `SYSTEM$PIPE_STATUS` needs no running warehouse.
 * Never throws: a pipe that cannot be read must not stop the rest of the sweep.
 */
export async function pollPipes(ports: PipePorts): Promise<AssetUpdate[]> {
  const rules = ports.manifest.ingestion.filter((rule) => rule.kind === 'snowpipe');
  if (rules.length === 0 || !ports.warehouse.capabilities.pipes) return [];
  const complain = (what: string) => (error: unknown) => {
    ports.log({ event: 'notice', level: 'error', text: `cannot poll ${what}: ${explain(error)}` });
    return undefined;
  };
  const updates: AssetUpdate[] = [];
  await withSession(ports.warehouse, { tag: { kind: 'snowpipe' } }, async (session) => {
    for (const { pipe, assets } of rules) {
      const load = await lastLoad(session, pipe).catch(complain(`the pipe ${pipe}`));
      if (!load || ports.clock.nowMs() - load.atMs > REPORTED_FOR_MS) continue;
      updates.push(...assets.map((asset) => ({ asset, ...load })));
    }
  }).catch(complain('the pipes'));
  return updates;
}

async function lastLoad(
  session: Session,
  pipe: string,
): Promise<{ id: string; atMs: number } | undefined> {
  const { rows } = await session.query(`select system$pipe_status(${quoteText(pipe)})`);
  const status: unknown = JSON.parse(rows[0]?.[0] ?? 'null');
  const stamp = textAt(status, 'lastIngestedTimestamp') ?? '';
  const atMs = parseInstant(stamp);
  // While files are queued, the load is only partly there.
  if (atMs === undefined || Number(textAt(status, 'pendingFileCount') ?? 0) > 0) return undefined;
  return {
    id: boundedId(`snowpipe:${stamp}:${pipe}/${textAt(status, 'lastIngestedFilePath') ?? ''}`),
    atMs,
  };
}
