import { messageOf } from '../../base/errors.js';
import type { Manifest } from '../../manifest/manifest.js';
import type { Ports } from '../../runner/index.js';
import { writeArtifact } from '../artifact-files.js';
import { warn } from '../output/print.js';

/** For runs on this machine. A failure is said once, since no sweeper is at hand to try again. */
export function createLocalReaders(
  directory: string,
  { environment: { openLineage } }: Manifest,
): Ports['readers'] {
  const warnOf = (what: string) => (error: unknown) => {
    warn(`${what}: ${messageOf(error)}`);
  };
  return {
    artifacts: {
      wantsCatalog: false,
      write: (name, document) =>
        Promise.resolve()
          .then(() => void writeArtifact(directory, name, document))
          .catch(warnOf(`${name} could not be written`)),
    },
    sendLineage:
      openLineage &&
      (async (events) => {
        const { postLineage } = await import('../../adapters/open-lineage.js');
        await postLineage(openLineage.url, process.env.OPENLINEAGE_API_KEY, events).catch(
          warnOf("the run's lineage was not sent"),
        );
      }),
  };
}
