import { InputError } from '../../../base/errors.js';
import { pipelineNamed } from '../../../triggers/pipelines.js';
import { changesFor } from '../../change/changes.js';
import { changeLines } from '../../change/text.js';
import type { Command, Context } from '../../context.js';
import { print } from '../../output/print.js';
import { forecast, type Forecast } from '../../../runner/index.js';
import { type RestateOptions, restatement } from './restate.js';
import { asJson } from './json.js';
import { planLines } from './text.js';
import { runInput, type RunOptions } from '../run.js';
import { checkedRun, parseVars, startRun } from '../../start-run.js';

interface Options extends RunOptions, Omit<RestateOptions, 'select'> {
  readonly sql?: boolean;
  readonly autoApply?: boolean;
  readonly changed?: boolean;
}

const NOT_WITH_CHANGED = [
  'select',
  'exclude',
  'pipeline',
  'restateModel',
  'fullRefresh',
  'autoApply',
  'sql',
] as const;

export default (async (context, _args, options) => {
  if (options.changed) return listChanges(context, options);
  const input = { ...runInput(context, options), ...restatement(options, context.clock.nowMs()) };
  if (options.autoApply) return startRun(context, input, options);
  if (input.pipeline !== undefined && pipelineNamed(context.settings(), input.pipeline).verify) {
    throw new InputError(`pipeline "${input.pipeline}" only verifies, so it has nothing to plan`, {
      hint: 'tidemark verify compares its models, and changes nothing',
    });
  }
  const checked = await checkedRun(context, input, options);
  let plan: Forecast = { kind: 'run', models: [], warnings: [] };
  let shown: unknown = plan;
  if (checked) {
    const { manifest, request, selected } = checked;
    const [store, warehouse] = await Promise.all([context.store(), context.warehouse()]);
    const parts = { manifest, store, warehouse, clock: context.clock };
    plan = await forecast(parts, request, selected, { sql: options.sql ?? false });
    shown = asJson(plan, manifest, warehouse);
  }
  print(context, shown, () => planLines(plan));
  return plan.models.some(({ error }) => error !== null) ? 1 : 0;
}) satisfies Command<Options>;

async function listChanges(context: Context, options: Options): Promise<number> {
  if (NOT_WITH_CHANGED.some((name) => options[name] !== undefined)) {
    throw new InputError('--changed looks at the whole project, and plans no run', {
      hint: 'give it alone, or plan a run of what changed with --select state:modified+',
    });
  }
  const { environment, changes } = await changesFor(context, parseVars(context, options.vars));
  print(context, { environment, changes }, () => changeLines(environment, changes));
  return 0;
}
