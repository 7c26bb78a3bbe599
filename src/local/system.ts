import { createHandler as createConductor } from '../../functions/conductor.js';
import { createHandler as createEvaluator } from '../../functions/evaluator.js';
import { createHandler as createSweeper } from '../../functions/sweeper.js';
import { createHandler as createWorker } from '../../functions/worker.js';
import { isoInstant } from '../time/time-text.js';
import { type BusEvent, eventPatterns, matchesPattern } from '../runner/triggers/events/index.js';
import type { Ports } from '../runner/ports/ports.js';
import { type LocalWorkflow, localWorkflow } from './workflow.js';

const HANDLERS = {
  evaluator: createEvaluator,
  conductor: createConductor,
  worker: createWorker,
  sweeper: createSweeper,
};

export type HandlerName = keyof typeof HANDLERS;

/** The ports that this process does not play itself. */
export type Parts = Omit<Ports, 'bus' | 'workflow'>;

export interface LocalSystem {
  readonly ports: Ports;
  readonly workflow: LocalWorkflow;
  invoke(handler: HandlerName, event: unknown): Promise<unknown>;
}

/**
 * The deployed handlers, wired to a bus and a state machine in this process. `portsFor` gives
 * each invocation its ports, so that a test can put a fault, or a newer manifest, in its way.
 */
export function localSystem(
  parts: Parts,
  portsFor: (ports: Ports, handler: HandlerName) => Ports = (ports) => ports,
): LocalSystem {
  const patterns = eventPatterns(parts.manifest).environmentBus;
  const invoke = (handler: HandlerName, event: unknown) =>
    HANDLERS[handler](portsFor(ports, handler))(event as never, {});
  const workflow = localWorkflow(invoke, async ({ status, error }) => {
    if (status !== 'succeeded')
      await invoke('sweeper', { source: 'aws.states', detail: { error: error?.name } });
  });
  // An event is delivered before it counts as published: nothing here outlives a killed process.
  const publish = async (events: readonly BusEvent[]) => {
    for (const event of events) {
      const delivered = { id: parts.newId(), time: isoInstant(parts.clock.nowMs()), ...event };
      if (patterns.some((pattern) => matchesPattern(pattern, delivered)))
        await invoke('evaluator', delivered);
    }
  };
  const ports: Ports = { ...parts, workflow, bus: { publish } };
  return { ports, workflow, invoke };
}
