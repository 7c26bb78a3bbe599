import { InputError } from '../../base/errors.js';
import type { ExecutionInput } from '../../runner/index.js';
import type { Command, Context } from '../context.js';
import { parseVars, startRun } from '../start-run.js';

export interface RunOptions {
  readonly select?: string[];
  readonly exclude?: string[];
  readonly pipeline?: string;
  readonly fullRefresh?: boolean;
  readonly eventTimeStart?: string;
  readonly eventTimeEnd?: string;
  readonly vars?: string;
  readonly skipTests?: boolean;
  readonly warehouse?: string;
  readonly allowRemoval?: boolean;
  readonly strict?: boolean;
  readonly yes?: boolean;
}

export function runInput(context: Context, options: RunOptions): ExecutionInput {
  const { exclude, pipeline, fullRefresh, eventTimeStart, eventTimeEnd, skipTests, warehouse } =
    options;
  if (pipeline !== undefined && (options.select ?? exclude ?? eventTimeStart ?? eventTimeEnd)) {
    throw new InputError('--pipeline runs all that the pipeline selects, and cannot be narrowed', {
      hint: 'leave --pipeline out to use --select, --exclude or --event-time-start',
    });
  }
  const select = options.select ?? (pipeline === undefined ? '*' : undefined);
  return {
    select,
    exclude,
    pipeline,
    fullRefresh,
    eventTimeStart,
    eventTimeEnd,
    skipTests,
    allowRemoval: options.allowRemoval,
    warehouse,
    vars: parseVars(context, options.vars),
  };
}

export default ((context, _args, options) =>
  startRun(context, runInput(context, options), options)) satisfies Command<RunOptions>;
