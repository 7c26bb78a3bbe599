import { hash } from '../../base/hash.js';
import { assetsIn } from '../../triggers/assets.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import type { FailedLoad } from '../triggers/events/failed-loads.js';
import { LOAD_RETENTION_MS } from '../triggers/updates.js';

/** Tells of each failed load that a pipeline waits on. Its marker comes last, so it is told at least once. */
export async function alertFailedLoads(ports: Ports, loads: readonly FailedLoad[]): Promise<void> {
  const { manifest, store, clock } = ports;
  for (const { asset, id } of loads) {
    const pipelines = manifest.pipelines
      .filter(({ when }) => assetsIn(when).includes(asset))
      .map(({ name }) => name);
    const marker = keys.load(asset, `failed-${hash(id, 24)}`);
    if (pipelines.length === 0 || (await store.read(marker))) continue;
    const waiting =
      pipelines.length === 1
        ? `pipeline ${pipelines.join()} waits`
        : `pipelines ${pipelines.join(', ')} wait`;
    const text = `load ${id} of ${asset} failed, and ${waiting} on that asset`;
    ports.log({ event: 'notice', level: 'warn', text });
    await ports.notifier.send({
      subject: `${manifest.name} ${manifest.environment.name}: a load of ${asset} failed`,
      text: `The ${text}.\nRun the load again: its success starts what is due.`,
      pipelines,
    });
    await store.write(marker, true, undefined, clock.nowMs() + LOAD_RETENTION_MS);
  }
}
