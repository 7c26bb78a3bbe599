import type { Data } from '../../manifest/code.js';

/** How other tools learn of runs. A home that has none of these tells no one. */
export interface Readers {
  /** Where dbt's artifacts go. */
  readonly artifacts?: ArtifactStore | undefined;
  /** Resolves once the address has accepted every event. */
  readonly sendLineage?: ((events: readonly Data[]) => Promise<void>) | undefined;
}

export interface ArtifactStore {
  /** No command can write a catalog there, so each run does. */
  readonly wantsCatalog: boolean;
  /** Replaces the file of that name. With `runId`, a store that keeps history keeps a copy. */
  write(name: string, document: unknown, runId?: string): Promise<void>;
}
