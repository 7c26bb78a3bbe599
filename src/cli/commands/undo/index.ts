import { didYouMean, InputError } from '../../../base/errors.js';
import type { Model } from '../../../manifest/manifest.js';
import { isoInstant } from '../../../time/time-text.js';
import type { Command, Context } from '../../context.js';
import { commandLine } from '../../output/command-line.js';
import { counted, print, shortTime, table } from '../../output/print.js';
import { chooseNodes, selectorFor } from '../../selection.js';
import { startRun } from '../../start-run.js';
import { type ModelPoint, readPoints } from './points.js';

interface Options {
  readonly select?: string[];
  readonly allowRemoval?: boolean;
}

/** More names than this might not fit the run's input. Every model is then asked for its point. */
const NAMED_MODELS_MAX = 500;

export default (async (context, [run], { select, allowRemoval }) => {
  const { manifest } = await context.compile();
  const nodes = await chooseNodes(context, manifest, { select: select ?? ['*'] });
  const chosen = select && nodes.flatMap(({ model }) => model ?? []);
  const all = await readPoints(context, manifest);
  if (run === undefined && !chosen) return listPoints(context, all);
  const among = all.filter(({ model }) => chosen?.includes(model) ?? true);
  const points = run === undefined ? findLast(among, chosen ?? []) : findOfRun(among, run);
  const named = nodes.filter((node) => points.some(({ model }) => model === node.model));
  return startRun(context, {
    select: named.length > NAMED_MODELS_MAX ? (select ?? ['*']) : named.map(selectorFor),
    undo: [...new Set(points.map(({ workId }) => workId))],
    allowRemoval,
  });
}) satisfies Command<Options>;

const WHEN_KEPT =
  'a point is made before a full refresh, a backfill, a repair or --allow-removal, and kept for undo_days';

function findLast(points: readonly ModelPoint[], chosen: readonly Model[]): ModelPoint[] {
  const last = [...new Map(points.map((point) => [point.model, point])).values()];
  if (last.length > 0) return last;
  const [only] = chosen;
  const subject = only && chosen.length === 1 ? `${only.name} has no` : 'no selected model has an';
  throw new InputError(`${subject} undo point`, { hint: WHEN_KEPT });
}

/** A run and its retries are undone together. */
function findOfRun(points: readonly ModelPoint[], run: string): ModelPoint[] {
  const work = points.find(({ runId }) => runId === run)?.workId ?? run;
  const found = points.filter(({ workId }) => workId === work);
  if (found.length > 0) return found;
  const isModel = points.some(({ model }) => model.name === run);
  const runs = [...new Set(points.map(({ runId }) => runId))];
  throw new InputError(`no undo point is from a run "${run}"`, {
    hint: isModel
      ? `to take that model back to its last point, write --select ${run}`
      : didYouMean(run, runs, runs.length > 0 ? 'tidemark undo lists the points' : WHEN_KEPT),
  });
}

function listPoints(context: Context, found: readonly ModelPoint[]): number {
  const points = found
    .toSorted((a, b) => a.atMs - b.atMs)
    .map(({ model, runId, before, rows = null, atMs, untilMs }) => ({
      run: runId,
      before,
      model: model.name,
      rows,
      at: isoInstant(atMs),
      until: isoInstant(untilMs),
    }));
  const lines = points.map(({ run, before, model, rows, at, until }) => [
    ...[run, before, model, rows === null ? '' : counted(rows, 'row')],
    ...[at, until].map((instant) => shortTime(instant.replace(/:\d\d(\.\d+)?Z$/, ':00Z'))),
  ]);
  print(context, { points }, () =>
    lines.length === 0
      ? [`There is no undo point: ${WHEN_KEPT}.`]
      : [
          ...table([['RUN', 'BEFORE', 'MODEL', 'HELD', 'MADE', 'KEPT UNTIL'], ...lines]),
          `To go back to before a run: ${commandLine(context.flags, 'undo', 'RUN')}`,
        ],
  );
  return 0;
}
