import { knownRun } from '../../runner/index.js';
import type { Command } from '../context.js';
import { print } from '../output/print.js';

export default (async (context, [runId = '']) => {
  const home = await context.home((await context.compile()).manifest);
  const before = await knownRun(home, runId);
  const runs = await home.ask({ chore: 'cancel', runId });
  const { status } = await knownRun(home, runId);
  print(context, { id: runId, status, runs: runs.filter(({ id }) => id !== runId) }, () => [
    before.status === 'running'
      ? `Run ${runId} is ${status}.`
      : `Run ${runId} had already ended: it ${status === 'cancelled' ? 'was cancelled' : status}.`,
  ]);
  return 0;
}) satisfies Command;
