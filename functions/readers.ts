import { postLineage } from '../src/adapters/open-lineage.js';
import type { Settings } from '../src/manifest/settings.js';
import type { Readers } from '../src/runner/ports/readers.js';

/** The bucket and the lineage address of a deployed environment, if it has them. */
export function createReaders(
  { environment: { aws, openLineage } }: Settings,
  readSecret: (id: string) => Promise<string>,
): Readers {
  const folder = aws?.artifacts;
  return {
    artifacts: folder && {
      wantsCatalog: true,
      write: async (...file) =>
        (await import('../src/adapters/aws/s3.js')).putArtifact(folder, ...file),
    },
    sendLineage:
      openLineage &&
      (async (events) => {
        const { url, secret } = openLineage;
        await postLineage(url, secret && (await readSecret(secret)).trim(), events);
      }),
  };
}
