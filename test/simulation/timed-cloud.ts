import { createHandler as conductor } from '../../functions/conductor.js';
import { createHandler as sweeper } from '../../functions/sweeper.js';
import { createHandler as worker } from '../../functions/worker.js';
import { pauseBeforePollMs } from '../../src/adapters/snowflake/polling.js';
import type { Manifest } from '../../src/manifest/manifest.js';
import { DEPLOYED_PACE } from '../../src/runner/ports/deployment.js';
import type { Ports } from '../../src/runner/ports/ports.js';
import type { Store } from '../../src/runner/ports/store.js';
import type { Warehouse } from '../../src/runner/ports/warehouse.js';
import { Machine } from './machine.js';
import { seeded } from './random.js';
import { Scheduler } from './scheduler.js';

/** What each thing is assumed to take. None of it was measured on AWS or Snowflake. */
export const OVERHEAD_MS = { signIn: 600, plan: 600, invoke: 50, start: 300, call: 15 };

export interface TimedParts {
  readonly manifest: Manifest;
  readonly store: Store;
  readonly warehouse: Warehouse;
  readonly nowMs: number;
  /** How long the warehouse takes over a script. */
  readonly scriptMs: (model: string, batch: string) => number;
  /** Comes between every handler and its ports. */
  readonly wrap?: (ports: Ports) => Ports;
  /** The error with which Lambda refuses a call, if it does. */
  readonly refusal?: () => Error | undefined;
}

/** The deployed handlers, machines and pace on a virtual clock, with no chance in it. */
export function timedCloud({ store, warehouse, scriptMs, wrap, refusal, ...parts }: TimedParts) {
  const scheduler = new Scheduler(seeded(1), parts.nowMs, 0);
  const endsMs = new Map<string, number>();
  const after = (delayMs: number, perform) =>
    new Promise((resolve, reject) =>
      scheduler.after(delayMs, '', () => Promise.resolve().then(perform).then(resolve, reject)),
    );
  const timed = (port, methods: string[], delayMs = OVERHEAD_MS.call) =>
    Object.fromEntries(
      methods.map((method) => [method, (...args) => after(delayMs, () => port[method](...args))]),
    );

  async function open(options) {
    cloud.signIns++;
    const session = await after(OVERHEAD_MS.signIn, () => warehouse.open(options));
    return {
      ...timed(session, ['query', 'describe', 'inspect'], OVERHEAD_MS.plan),
      ...timed(session, ['close']),
      cancel: (id) => after(OVERHEAD_MS.call, () => void cloud.cancelled.push(id)),
      // A script has its effect at once, and only its outcome waits.
      submit: (script, batch) =>
        after(OVERHEAD_MS.call, async () => {
          const id = await session.submit(script, batch);
          await session.outcome(id, Infinity);
          endsMs.set(id, scheduler.nowMs + scriptMs(options.tag.model, batch));
          return id;
        }),
      outcome(id, waitMs) {
        const [leftMs, isCancelled] = [
          endsMs.get(id) - scheduler.nowMs,
          cloud.cancelled.includes(id),
        ];
        let waitedMs = 0;
        while (!isCancelled && waitedMs < Math.min(leftMs, waitMs))
          waitedMs = Math.min(waitMs, waitedMs + pauseBeforePollMs(waitedMs));
        return after(waitedMs + OVERHEAD_MS.call, () => {
          if (cloud.cancelled.includes(id)) return { status: 'unknown' };
          return waitedMs >= leftMs ? session.outcome(id, 0) : undefined;
        });
      },
    };
  }

  async function invoke(handler: string, payload: unknown) {
    const refused = refusal?.();
    if (refused) throw refused;
    const startMs = scheduler.nowMs;
    await scheduler.sleep(OVERHEAD_MS.invoke, '');
    cloud.invocations++;
    const own = { ...ports, manifest: cloud.manifest, store: { ...ports.store } };
    const create = { conductor, worker, sweeper }[handler];
    return create(wrap?.(own) ?? own)(payload, {}).finally(
      () => (cloud.lambdaMs += scheduler.nowMs - startMs),
    );
  }

  const machine = new Machine(scheduler, invoke, ({ status, error }) => {
    if (status !== 'succeeded') void invoke('sweeper', { source: 'aws.states', detail: { error } });
  });
  let idCount = 0;
  const ports = {
    store: timed(store, Object.keys(store)),
    workflow: {
      ...timed(machine, ['status', 'modelStatus', 'stop', 'wake']),
      ...timed(machine, ['start', 'startModel'], OVERHEAD_MS.start),
    },
    bus: timed({ publish: (events) => cloud.events.push(...events) }, ['publish']),
    notifier: timed({ send: ({ text }) => cloud.messages.push(text) }, ['send']),
    warehouse: { capabilities: warehouse.capabilities, open },
    metrics: { emit: (values) => cloud.metrics.push({ ...values, atMs: scheduler.nowMs }) },
    log: (entry) => cloud.logged.push({ ...entry, atMs: scheduler.nowMs }),
    clock: {
      nowMs: () => scheduler.nowMs,
      elapsedMs: () => scheduler.nowMs,
      sleep: () => scheduler.sleep(OVERHEAD_MS.call, ''),
    },
    newId: () => `id${String(++idCount).padStart(7, '0')}`,
    pace: DEPLOYED_PACE,
  };

  const cloud = {
    manifest: parts.manifest,
    scheduler,
    machine,
    invoke,
    ...{ signIns: 0, invocations: 0, lambdaMs: 0 },
    ...{ events: [], messages: [], metrics: [], logged: [], cancelled: [] },
    start: (name: string, input: object) => machine.start(name, JSON.stringify(input)),
    /** Lets `forMs` pass, or all the time until nothing is left to happen. */
    async pass(forMs = Infinity): Promise<void> {
      const untilMs = scheduler.nowMs + forMs;
      await new Promise(setImmediate);
      while (!scheduler.isIdle && scheduler.nowMs < untilMs) await scheduler.step(untilMs);
    },
  };
  return cloud;
}
