import { InputError } from '../../../base/errors.js';
import { dropBranch } from '../../../runner/index.js';
import type { Command } from '../../context.js';
import { counted, print } from '../../output/print.js';
import { dropOrphans } from './orphans.js';

interface Options {
  readonly orphans?: boolean;
  readonly yes?: boolean;
}

export default (async (context, _args, { orphans, yes = false }) => {
  if (orphans) return dropOrphans(context, yes);
  if (context.branch === undefined) {
    throw new InputError('drop needs to be told what to drop', {
      hint: "write --schema NAME for a branch's schemas, or --orphans for the tables of deleted models",
    });
  }
  const { environment } = context.settings();
  const dropped = await dropBranch(await context.warehouse(), environment);
  await context.forgetBranch();
  const { schemas, tables } = dropped;
  print(context, dropped, () => [
    ...schemas.map((name) => `dropped schema ${name}`),
    schemas.length + tables.length === 0
      ? `Nothing is built in ${environment.schema}.`
      : `Dropped ${counted(tables.length, 'table or view', 'tables and views')} of ${environment.schema}, and its state.`,
  ]);
  return 0;
}) satisfies Command<Options>;
