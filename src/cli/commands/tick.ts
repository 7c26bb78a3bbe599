import type { Command } from '../context.js';
import { reportRuns } from '../output/runs.js';

export default (async (context) => {
  const home = await context.home((await context.compile()).manifest);
  return reportRuns(context, await home.ask({ chore: 'sweep' }));
}) satisfies Command;
