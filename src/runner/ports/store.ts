import { TransientError } from '../../base/errors.js';
import type { Key } from '../records/key.js';
import type { Clock } from './clock.js';

export interface Stored<T> {
  readonly value: T;
  /** Changes with every write. */
  readonly revision: string;
}

export interface Lease {
  /** The run. */
  readonly owner: string;
  readonly epoch: number;
}

/** An item that only the holder of its lease may write. */
export interface Leased<T> {
  readonly value: T | undefined;
  readonly holder: { readonly owner: string; readonly expiresAtMs: number } | undefined;
  /** False from the moment a lease is taken until its holder says that `value` is current. */
  readonly settled: boolean;
}

/** All reads are consistent, and every write is safe to repeat. */
export interface Store {
  read<T>(key: Key<T>): Promise<Stored<T> | undefined>;
  /** Writes only over `revision`, or only where nothing is if that is `undefined`. Gives the new one. */
  write<T>(
    key: Key<T>,
    value: T,
    revision: string | undefined,
    keepUntilMs?: number,
  ): Promise<string | undefined>;
  remove(key: Key<unknown>): Promise<void>;
  /** The items of `key.partition` whose sort key starts with `key.sort`. */
  list<T>(
    key: Key<T>,
    options?: { readonly newestFirst?: boolean; readonly limit?: number },
  ): Promise<T[]>;

  readLeased<T>(key: Key<T>): Promise<Leased<T>>;
  /** Succeeds if the lease is free, lapsed or the owner's already. `before` is the item until then. */
  acquire<T>(
    key: Key<T>,
    owner: string,
    nowMs: number,
    expiresAtMs: number,
  ): Promise<{ lease: Lease | undefined; before: Leased<T> }>;
  /** Writes the value, and with `release` gives the lease up. False if the lease was lost. */
  record<T>(
    key: Key<T>,
    lease: Lease,
    value: T,
    options: { readonly release: boolean; readonly settled: boolean },
  ): Promise<boolean>;
  /** Takes the lease away from `owner`, if that is who holds it. */
  revoke(key: Key<unknown>, owner: string): Promise<void>;
}

const ATTEMPTS_MAX = 40;
const PAUSE_MS_MAX = 10_000;

/**
 * Reads, changes and writes an item, again and again until no one else came between.
 * `change` returns `undefined` to leave the item as it is. Gives what the item then holds.
 */
export async function update<T>(
  { store, clock }: { readonly store: Store; readonly clock: Clock },
  key: Key<T>,
  change: (current: T | undefined) => Promise<T | undefined> | T | undefined,
  keepUntilMs?: number,
): Promise<T | undefined> {
  for (let attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
    const startedMs = clock.elapsedMs();
    const stored = await store.read(key);
    const next = await change(stored?.value);
    if (next === undefined) return stored?.value;
    if (await store.write(key, next, stored?.revision, keepUntilMs)) return next;
    // Writers collide for as long as a try takes, so a slower table needs them further apart.
    const tookMs = Math.max(1, clock.elapsedMs() - startedMs);
    await clock.sleep(Math.random() * Math.min(tookMs * 2 ** Math.min(attempt, 5), PAUSE_MS_MAX));
  }
  throw new TransientError(`too many writers at once on ${key.partition}`);
}
