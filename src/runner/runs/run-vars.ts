import type { Manifest } from '../../manifest/manifest.js';
import { varyManifest } from '../../manifest/variation.js';
import type { Ports } from '../ports/ports.js';
import type { Run } from '../records/records.js';

/** A manifest's indexes are made once for each object, so a run's steps share one. */
const latest = new WeakMap<Manifest, { readonly key: string; readonly varied: Manifest }>();

/** The ports of a run's workers, whose manifest has the run's vars. */
export function withRunVars(ports: Ports, { variation }: Run): Ports {
  if (!variation) return ports;
  const key = JSON.stringify(variation);
  const known = latest.get(ports.manifest);
  const varied = known?.key === key ? known.varied : varyManifest(ports.manifest, variation);
  latest.set(ports.manifest, { key, varied });
  return { ...ports, manifest: varied };
}
