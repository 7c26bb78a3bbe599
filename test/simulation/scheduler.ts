import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Random } from './random.js';

export const MINUTE_MS = 60_000;

interface Step {
  readonly label: string;
  readonly dueMs: number;
  readonly action: () => unknown;
}

/**
 * The only source of time and order. Everything that leaves a handler waits here, and one step runs
 * at a time, to its end. So a seed decides the whole interleaving, however busy the machine is.
 */
export class Scheduler {
  readonly trace: string[] = [];
  stepCount = 0;
  private readonly steps = new Set<Step>();

  constructor(
    private readonly random: Random,
    public nowMs: number,
    /** The least time that a step takes. */
    private readonly stepMs = 10,
  ) {}

  /** Gives a function that calls the step off. */
  after(delayMs: number, label: string, action: () => unknown): () => void {
    const step = { label, dueMs: this.nowMs + delayMs, action };
    this.steps.add(step);
    return () => void this.steps.delete(step);
  }

  sleep(delayMs: number, label: string): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, label, resolve));
  }

  note(text: string): void {
    this.trace.push(`${new Date(this.nowMs).toISOString().slice(11, 22)} ${text}`);
  }

  get isIdle(): boolean {
    return this.steps.size === 0;
  }

  /** Runs one of the steps that are due. If none is, the clock jumps, but not past `limitMs`. */
  async step(limitMs: number): Promise<void> {
    const steps = [...this.steps];
    const firstMs = Math.min(limitMs, ...steps.map(({ dueMs }) => dueMs));
    this.nowMs = Math.max(this.nowMs + this.stepMs, firstMs);
    const due = steps.filter(({ dueMs }) => dueMs <= this.nowMs);
    if (due.length === 0) return;
    const step = this.random.pick(due);
    this.steps.delete(step);
    this.stepCount++;
    this.note(step.label);
    await step.action();
    // Whoever was waiting runs on to its next port call.
    await nextTurn();
  }
}
