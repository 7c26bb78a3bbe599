import { pipelineNamed } from '../../triggers/pipelines.js';
import type { Command, Context } from '../context.js';
import { say } from '../output/print.js';
import { reportRuns } from '../output/runs.js';

async function setPaused(context: Context, pipeline: string, paused: boolean): Promise<number> {
  pipelineNamed(context.settings(), pipeline);
  const home = await context.home((await context.compile()).manifest);
  const runs = await home.ask({ chore: paused ? 'pause' : 'resume', pipeline });
  say(
    paused
      ? `Pipeline ${pipeline} is paused. Its updates are kept.`
      : `Pipeline ${pipeline} is resumed.`,
  );
  return reportRuns(context, runs, { pipeline, paused });
}

export const pause: Command = (context, [pipeline = '']) => setPaused(context, pipeline, true);
export const resume: Command = (context, [pipeline = '']) => setPaused(context, pipeline, false);
