import * as z from 'zod/mini';
import { texts } from '../../base/schema.js';
import { raisesAlarm } from '../../changes/doubt.js';
import { graphOf, modelsNamed } from '../../manifest/graph.js';
import type { Ports } from '../ports/ports.js';
import { keys } from '../records/keys.js';
import { update } from '../ports/store.js';
import { type Key } from '../records/key.js';
import type { RunSummary } from './summary.js';

/** The models that were suspect when a run last ended. It spares each run a read of every model. */
const SUSPECTS: Key<{ readonly models: readonly string[] }> = {
  partition: 'suspects',
  sort: 'state',
  store: 'suspects',
  schema: z.object({ models: texts }),
};

/**
 * How many models of the environment have a doubt that raises the alarm. Counting only this run's
 * would let a run of other models clear it.
 */
export async function countSuspects(ports: Ports, { models }: RunSummary): Promise<number> {
  const { store, manifest } = ports;
  const found = models.filter(({ doubts }) => doubts.some(({ alarms }) => alarms));
  const known = (await store.read(SUSPECTS))?.value.models ?? [];
  const candidates = [...new Set([...known, ...found.map(({ name }) => name)])];
  const suspects: string[] = [];
  for (const { name, relation } of modelsNamed(graphOf(manifest), candidates)) {
    const { value } = await store.readLeased(keys.model(relation));
    if (value?.state?.coverage.doubts.some(raisesAlarm)) suspects.push(name);
  }
  if (suspects.length !== known.length || suspects.some((name) => !known.includes(name))) {
    // Another run may have added its own since.
    await update(ports, SUSPECTS, (current) => ({
      models: [
        ...(current?.models ?? []).filter((name) => !candidates.includes(name)),
        ...suspects,
      ],
    }));
  }
  return suspects.length;
}
