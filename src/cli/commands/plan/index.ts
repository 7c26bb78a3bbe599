import { InputError } from '../../../base/errors.js';
import { pipelineNamed } from '../../../triggers/pipelines.js';
import { changesFor, changesIn, type ModelEdit } from '../../change/changes.js';
import { changeLines, editLines, remedyLines } from '../../change/text.js';
import type { Command, Context } from '../../context.js';
import { print, say } from '../../output/print.js';
import { type ExecutionInput, forecast, type Forecast } from '../../../runner/index.js';
import { type RestateOptions, restatement } from './restate.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import { planApplication } from './apply.js';
import { asJson } from './json.js';
import { planLines } from './text.js';
import { runInput, type RunOptions } from '../run.js';
import { checkedRun, parseVars, startRun } from '../../start-run.js';

interface Options extends RunOptions, Omit<RestateOptions, 'select'> {
  readonly sql?: boolean;
  readonly autoApply?: boolean;
  readonly apply?: boolean;
  readonly changed?: boolean;
}

const NOT_WITH_CHANGED = [
  'select',
  'exclude',
  'pipeline',
  'restateModel',
  'fullRefresh',
  'autoApply',
  'apply',
  'sql',
] as const;

export default (async (context, _args, options) => {
  if (options.changed) return listChanges(context, options);
  const input = { ...runInput(context, options), ...restatement(options, context.clock.nowMs()) };
  if (options.autoApply && !options.apply) return startRun(context, input, options);
  const readEdits = await openEdits(context, input);
  if (options.apply) {
    const application = async (manifest: Manifest, models: readonly Model[]) => {
      const edits = await readEdits(manifest);
      for (const line of describeEdits(among(edits, models))) say(line);
      return planApplication(manifest, models, edits);
    };
    return startRun(context, input, { ...options, application });
  }
  if (input.pipeline !== undefined && pipelineNamed(context.settings(), input.pipeline).verify) {
    throw new InputError(`pipeline "${input.pipeline}" only verifies, so it has nothing to plan`, {
      hint: 'tidemark verify compares its models, and changes nothing',
    });
  }
  const checked = await checkedRun(context, input, options);
  let plan: Forecast = { kind: 'run', models: [], warnings: [] };
  let shown: object = plan;
  let edits: ModelEdit[] = [];
  if (checked) {
    const { manifest, request, selected } = checked;
    const [store, warehouse] = await Promise.all([context.store(), context.warehouse()]);
    const parts = { manifest, store, warehouse, clock: context.clock };
    plan = await forecast(parts, request, selected, { sql: options.sql ?? false });
    shown = asJson(plan, manifest, warehouse);
    edits = among(await readEdits(manifest), selected.models);
  }
  print(context, { ...shown, edits }, () => planLines(plan, describeEdits(edits)));
  return plan.models.some(({ error }) => error !== null) ? 1 : 0;
}) satisfies Command<Options>;

/** A backfill or a full refresh is asked for as it is. A clone will hold the other environment's rows. */
async function openEdits(context: Context, input: ExecutionInput) {
  if (input.fullRefresh ?? input.start ?? input.eventTimeStart) return () => Promise.resolve([]);
  const theirs = context.clones ? (await changesFor(context, input.vars)).changes : undefined;
  return async (manifest: Manifest) => theirs ?? changesIn(await context.store(), manifest);
}

/** The edits of what the run builds. That a model is new, or that an edit passes it by, needs no line. */
const among = (edits: readonly ModelEdit[], models: readonly Model[]): ModelEdit[] =>
  edits.filter(
    ({ name, change, effect }) =>
      (effect !== 'none' || change === 'modified') && models.some((model) => model.name === name),
  );

const describeEdits = (edits: readonly ModelEdit[]): string[] =>
  edits.length === 0
    ? []
    : ['Edits:', ...editLines(edits).map((line) => `  ${line}`), ...remedyLines(edits)];

async function listChanges(context: Context, options: Options): Promise<number> {
  if (NOT_WITH_CHANGED.some((name) => options[name] !== undefined)) {
    throw new InputError('--changed looks at the whole project, and plans no run', {
      hint: 'give it alone, or plan a run of what changed with --select state:modified+',
    });
  }
  const { environment, changes } = await changesFor(context, parseVars(options.vars));
  print(context, { environment, changes }, () => changeLines(environment, changes));
  return 0;
}
