import { InputError } from '../../base/errors.js';
import type { Command } from '../context.js';
import { runInput, type RunOptions } from './run.js';
import { startRun } from '../start-run.js';

interface Options extends RunOptions {
  readonly start?: string;
  readonly end?: string;
  readonly where?: string;
  readonly downstream: boolean;
}

export default ((context, _args, { start, end, where, downstream, ...options }) => {
  if ((start ?? end ?? where) === undefined) {
    throw new InputError('backfill needs --start and --end, or --where', {
      hint: 'say what to redo: --start 2026-03-01 --end 2026-04-01, or --where "region = \'eu\'"',
    });
  }
  const input = { ...runInput(context, options), start, end, where, downstream };
  return startRun(context, input, options);
}) satisfies Command<Options>;
