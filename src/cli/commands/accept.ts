import type { Command } from '../context.js';
import { startRun } from '../start-run.js';

export default ((context, models) =>
  startRun(context, { select: models, accept: true })) satisfies Command;
