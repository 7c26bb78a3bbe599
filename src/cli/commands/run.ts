import { InputError } from '../../base/errors.js';
import type { ExecutionInput } from '../../runner/index.js';
import type { Command, Context } from '../context.js';
import { UNSPECIFIED } from '../selection.js';
import { parseVars, type StartOptions, startRun } from '../start-run.js';
import test from './test.js';

export interface RunOptions extends StartOptions {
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
  readonly force?: boolean;
  readonly failFast?: boolean;
}

export function runInput(context: Context, options: RunOptions): ExecutionInput {
  const { exclude, pipeline, fullRefresh, eventTimeStart, eventTimeEnd, skipTests, warehouse } =
    options;
  if (pipeline !== undefined && (options.select ?? exclude ?? eventTimeStart ?? eventTimeEnd)) {
    throw new InputError('--pipeline runs all that the pipeline selects, and cannot be narrowed', {
      hint: 'leave --pipeline out to use --select, --exclude or --event-time-start',
    });
  }
  const select = options.select ?? (pipeline === undefined ? UNSPECIFIED : undefined);
  return {
    select,
    exclude,
    pipeline,
    fullRefresh,
    eventTimeStart,
    eventTimeEnd,
    skipTests,
    allowRemoval: options.allowRemoval,
    force: options.force,
    failFast: options.failFast,
    warehouse,
    vars: parseVars(options.vars),
  };
}

export default ((context, args, options) =>
  startRun(context, runInput(context, options), options, (select) =>
    test(context, args, {
      select,
      vars: options.vars,
      failFast: options.failFast,
      indirectSelection: 'empty',
    }),
  )) satisfies Command<RunOptions>;
