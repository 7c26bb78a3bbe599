import type { Command } from '../../context.js';
import { initProject } from './project.js';
import { print, warn } from '../../output/print.js';

export default (async (context) => {
  const { created, kept, extended, warnings } = await initProject(
    context.directory,
    context.clock.nowMs(),
  );
  warnings.forEach(warn);
  if (kept.includes('cdk.json'))
    warn(
      'cdk.json was there already: docs/deploying.md shows how to add the construct to an app of your own',
    );
  print(context, { created, kept, extended }, () => [
    ...created.map((file) => `created ${file}`),
    ...kept.map((file) => `kept    ${file}${extended.includes(file) ? ', with lines added' : ''}`),
    'Next: npx tidemark run',
  ]);
  return 0;
}) satisfies Command;
