import type { Model } from '../../manifest/manifest.js';
import type { ModelState } from '../../planning/model-state.js';
import type { Ports } from '../ports/ports.js';
import { type Run } from '../records/records.js';
import { keys } from '../records/keys.js';
import type { RunRequest } from '../records/run-request.js';
import { newNodeStates } from '../records/node-states.js';
import type { Selected } from '../records/run-request.js';
import type { Leased } from '../ports/store.js';
import type { Key } from '../records/key.js';
import { newId } from '../ports/clock.js';
import { refuse } from './read-only.js';

export type PlanParts = Pick<Ports, 'manifest' | 'store' | 'warehouse' | 'clock'>;

/** A run that exists only in memory, on ports that can change nothing. */
export interface Rehearsal {
  readonly ports: Ports;
  readonly run: Run;
  /** From now on, the model's children read this as its state. */
  readonly pretend: (model: Model, state: ModelState) => void;
}

export function rehearse(parts: PlanParts, request: RunRequest, selected: Selected): Rehearsal {
  const { manifest, store, clock } = parts;
  const pretended = new Map<string, Leased<unknown>>();
  const ports: Ports = {
    ...parts,
    store: {
      read: (key) => store.read(key),
      list: (key, options) => store.list(key, options),
      readLeased: async <T>(key: Key<T>) =>
        (pretended.get(key.partition) as Leased<T> | undefined) ?? store.readLeased(key),
      write: refuse,
      remove: refuse,
      acquire: refuse,
      record: refuse,
      revoke: refuse,
    },
    bus: { publish: refuse },
    workflow: {
      start: refuse,
      status: refuse,
      stop: refuse,
      wake: refuse,
      startModel: refuse,
      modelStatus: refuse,
    },
    notifier: { send: refuse },
    metrics: { emit: () => undefined },
    log: () => undefined,
    newId,
    pace: { workMs: 0, pollMs: 0 },
  };
  const id = `plan-${newId()}`;
  return {
    ports,
    run: {
      id,
      workId: id,
      request,
      manifestVersion: manifest.version,
      status: 'running',
      startedAtMs: clock.nowMs(),
      order: id,
      board: newNodeStates(manifest, new Set(selected.models.map(({ name }) => name))),
      active: [],
      roots: selected.roots,
      warnings: selected.warnings,
      leg: 0,
      resumeCount: 0,
      input: undefined,
      claim: 'none',
      recovered: false,
    },
    pretend({ relation }, state) {
      const item = { value: { state }, holder: undefined, settled: true };
      pretended.set(keys.model(relation).partition, item);
    },
  };
}
