import type { Manifest, Model } from '../core/manifest.js';
import { isRepairedWhole, refusingRange } from '../runner/verify/selection.js';
import { verifyNow } from '../runner/verify/verify-now.js';
import { commandLine } from './command-line.js';
import type { Command, Context } from './context.js';
import { print, say, showStatus } from './output.js';
import { runInput, type RunOptions } from './run.js';
import { reportRuns, runLines } from './runs.js';
import { checkedRun } from './start-run.js';
import { type NamedVerdict, removalLines, totalLine, verdictLines } from './verify-text.js';

interface Options extends RunOptions {
  readonly start?: string;
  readonly end?: string;
  readonly repair?: boolean;
}

export default (async (context, _args, { start, end, repair = false, ...options }) => {
  const given = { ...runInput(context, options), start, end, repair, verify: true };
  const checked = await checkedRun(context, given);
  if (!checked) return reportRuns(context, [], { models: [] });
  const { input, request, manifest } = checked;
  const { models } = checked.selected;
  if (repair) {
    const runs = await (await context.home(manifest)).start(input);
    const found = runs.flatMap((run) =>
      run.models.flatMap(({ name, status, verdict }) =>
        verdict
          ? [{ name, ...verdict, repaired: verdict.status === 'differs' && status === 'succeeded' }]
          : [],
      ),
    );
    print(context, { models: found, runs }, () => [
      ...found.flatMap(verdictLines),
      ...runs.flatMap((run) => runLines(run, context)),
    ]);
    return runs.every(({ status }) => status === 'succeeded') ? 0 : 1;
  }

  const surroundings = {
    manifest,
    warehouse: await context.warehouse(),
    clock: context.clock,
    say: (_: string, text: string) => {
      say(text);
    },
  };
  const found: NamedVerdict[] = [];
  for (const model of models) {
    showStatus(`  [${found.length}/${models.length}] ${model.name}`);
    const on = { ...model, warehouse: request.warehouse ?? model.warehouse };
    found.push({
      name: model.name,
      ...(await verifyNow(surroundings, on, request.range)),
      repaired: false,
    });
  }
  print(context, { models: found, runs: [] }, () => [
    ...found.flatMap(verdictLines),
    totalLine(found),
    ...repairHint(context, { ...options, start, end }, { manifest, models }, found),
  ]);
  return found.some(({ status }) => status === 'differs' || status === 'error') ? 1 : 0;
}) satisfies Command<Options>;

/** The command that repairs what was compared and no more, after what it would remove or leave. */
function repairHint(
  { flags }: Context,
  { select = [], exclude = [], start, end, vars, warehouse }: Options,
  { manifest, models }: { readonly manifest: Manifest; readonly models: readonly Model[] },
  found: readonly NamedVerdict[],
): string[] {
  const flag = (name: string, ...values: (string | undefined)[]) => {
    const given = values.filter((value) => value !== undefined);
    return given.length > 0 ? [name, ...given] : [];
  };
  const command = (...words: string[]) =>
    commandLine(
      flags,
      'verify',
      ...words,
      ...flag('--vars', vars),
      ...flag('--warehouse', warehouse),
    );
  const isRanged = start !== undefined;
  const lines: string[] = [];
  const repairable: NamedVerdict[] = [];
  const excluded = new Set(isRanged ? refusingRange(manifest, models).map(({ name }) => name) : []);
  for (const model of models) {
    const { name, build } = model;
    const verdict = found.find((other) => other.name === name);
    if (verdict?.status !== 'differs') continue;
    if (build.kind === 'incremental' && build.refusesBackfill === true) {
      excluded.add(name);
      lines.push(`${name} has disable_restatement, so it cannot be repaired.`);
    } else if (isRanged && isRepairedWhole(model)) {
      lines.push(
        ...removalLines([verdict]),
        `${name} has no event_time to repair a range by. To repair all of it and what depends on it: ${command('--select', name, '--repair')}`,
      );
    } else repairable.push(verdict);
  }
  if (repairable.length === 0) return lines;
  const repair = command(
    ...flag('--select', ...select),
    ...flag('--exclude', ...exclude, ...excluded),
    ...flag('--start', start),
    ...flag('--end', end),
    '--repair',
  );
  const rebuilt = repairable
    .map(({ name }) => name)
    .filter(
      (name) =>
        isRanged && models.some((model) => model.name === name && model.traits.unit === 'table'),
    );
  return [
    ...lines,
    ...removalLines(repairable),
    ...(rebuilt.length > 0
      ? [`A repair rebuilds all of ${rebuilt.join(', ')}, whatever the range.`]
      : []),
    `To make what differs equal its recomputation, and redo what depends on it: ${repair}`,
  ];
}
