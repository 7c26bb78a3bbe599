import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** The machine's clock, with the time of day held at `fixedMs` if that is given. */
export const systemClock = (fixedMs?: number): Clock => ({
  nowMs: () => fixedMs ?? Date.now(),
  elapsedMs: () => performance.now(),
  sleep: (ms) => sleep(ms),
});

let lastTick = 0;

/** Sorts by the real time of its making, whatever `--now` says. */
export function newId(): string {
  lastTick = Math.max(lastTick + 1, Date.now());
  return lastTick.toString(36).padStart(9, '0') + randomBytes(4).toString('hex');
}
export interface Clock {
  /** The time that plans are made for. `--now` holds it still. */
  nowMs(): number;
  /** For durations and deadlines only. */
  elapsedMs(): number;
  sleep(ms: number): Promise<void>;
}
