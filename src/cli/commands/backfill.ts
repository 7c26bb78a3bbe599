import type { Command } from '../context.js';
import { runInput, type RunOptions } from './run.js';
import { startRun } from '../start-run.js';

interface Options extends RunOptions {
  readonly start: string;
  readonly end: string;
  readonly downstream: boolean;
}

export default ((context, _args, { start, end, downstream, ...options }) =>
  startRun(
    context,
    { ...runInput(context, options), start, end, downstream },
    options,
  )) satisfies Command<Options>;
