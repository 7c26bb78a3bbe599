import type { Command } from '../context.js';
import run, { type RunOptions } from './run.js';

/** `run` for one type of model. As in dbt, its tests are left to `test` and `build`. */
const runOnly =
  (type: string): Command<RunOptions> =>
  (context, args, options) =>
    run(context, args, { ...options, resourceType: [type], skipTests: true });

export const seed = runOnly('seed');
export const snapshot = runOnly('snapshot');
