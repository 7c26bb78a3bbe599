import { createCatalog } from '../../artifacts/catalog.js';
import { createManifestFile } from '../../artifacts/manifest-file.js';
import { createLineageEvents } from '../../artifacts/open-lineage.js';
import { createRunResults } from '../../artifacts/run-results.js';
import { createSourcesFile } from '../../artifacts/sources-file.js';
import { isUncompiled } from '../../manifest/manifest.js';
import type { Ports } from '../ports/ports.js';
import { withSession } from '../ports/warehouse.js';
import { keys } from '../records/keys.js';
import type { Run } from '../records/records.js';
import { checksFreshness } from '../records/test-selection.js';
import { readResults } from './node-results.js';

const invocationOf = ({ id, startedAtMs, finishedAtMs }: Run) => ({
  id,
  startedAtMs,
  nowMs: finishedAtMs ?? startedAtMs,
});

/** A run that only compares builds nothing, and one of other models cannot be described by these. */
const isTold = ({ manifest }: Ports, { request: { kind }, manifestVersion }: Run): boolean =>
  kind !== 'verify' && kind !== 'accept' && manifestVersion === manifest.version;

export async function writeArtifacts(ports: Ports, run: Run): Promise<void> {
  const { manifest } = ports;
  const artifacts = ports.readers?.artifacts;
  if (!artifacts || !isTold(ports, run)) return;
  const invocation = invocationOf(run);
  if (checksFreshness(manifest, run.request)) {
    const checked = (await ports.store.list(keys.progress(run.id))).flatMap(
      ({ freshness }) => freshness ?? [],
    );
    return artifacts.write(
      'sources.json',
      createSourcesFile(manifest, invocation, checked),
      run.id,
    );
  }
  const outcomes = await readResults(ports, run);
  await artifacts.write(
    'run_results.json',
    createRunResults(manifest, invocation, 'build', outcomes),
    run.id,
  );
  if (!manifest.models.some(isUncompiled))
    await artifacts.write('manifest.json', createManifestFile(manifest, invocation));
  // A run that built nothing may have left the warehouse asleep.
  if (!artifacts.wantsCatalog || !outcomes.some(({ status }) => status === 'success')) return;
  const catalog = await withSession(
    ports.warehouse,
    { tag: { kind: 'docs', run: run.id } },
    (session) => createCatalog(manifest, invocation, session),
  );
  await artifacts.write('catalog.json', catalog);
}

const ENDINGS = {
  succeeded: 'COMPLETE',
  failed: 'FAIL',
  cancelled: 'ABORT',
  superseded: 'ABORT',
  running: 'ABORT',
} as const;

export async function sendLineage(ports: Ports, run: Run): Promise<void> {
  const { manifest } = ports;
  const { name, environment } = manifest;
  const send = ports.readers?.sendLineage;
  if (!send || !isTold(ports, run)) return;
  const job = {
    namespace: environment.openLineage?.namespace ?? `${name}-${environment.name}`,
    name: `${name}-${run.request.pipeline ?? run.request.kind}`,
    ending: ENDINGS[run.status],
  };
  await send(
    createLineageEvents(manifest, { ...invocationOf(run), ...job }, await readResults(ports, run)),
  );
}
