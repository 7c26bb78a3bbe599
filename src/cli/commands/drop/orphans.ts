import { InputError } from '../../../base/errors.js';
import { type BuiltTable, findOrphans } from '../../../runner/index.js';
import { qualified } from '../../../sql-text/quoting.js';
import type { Context } from '../../context.js';
import { commandLine } from '../../output/command-line.js';
import { askOnTerminal } from '../../output/confirm.js';
import { counted, print, say, table } from '../../output/print.js';

/** Few enough for one call of the sweeper. */
const TABLES_PER_CALL = 10;

const describe = ({ model, relation }: BuiltTable) => ({ model, table: qualified(relation) });

/** Lists the tables of deleted models. The home drops them, since only it knows which models are deployed. */
export async function dropOrphans(context: Context, yes: boolean): Promise<number> {
  const { manifest, faults } = await context.compile();
  if (faults.length > 0) {
    throw new InputError('a model that does not compile could be taken for a deleted one', {
      hint: 'mend what the warnings name first',
    });
  }
  const store = await context.store();
  const found = await findOrphans(store, manifest);
  const lines = table(found.map(describe).map(({ model, table: name }) => [name, `was ${model}`]));
  const count = counted(found.length, 'table or view', 'tables and views');
  const question = [...lines, `This drops ${count}, with no undo point.`];
  if (found.length === 0 || !(yes || (await askOnTerminal(question)))) {
    const next = `To drop ${count}: ${commandLine(context.flags, 'drop', '--orphans', '--yes')}`;
    print(context, { orphans: found.map(describe), dropped: [] }, () =>
      found.length === 0 ? ['No deleted model has left a table.'] : [...lines, next],
    );
    return 0;
  }
  const home = await context.home(manifest);
  for (let at = 0; at < found.length; at += TABLES_PER_CALL) {
    const tables = found.slice(at, at + TABLES_PER_CALL).map(({ relation }) => relation);
    await home.ask({ chore: 'drop', tables });
  }
  const left = (await findOrphans(store, manifest)).map(({ relation }) => qualified(relation));
  for (const name of left)
    say(`error: ${name} stays, since a deployed model uses it. Deploy first`);
  const orphans = found.map(describe);
  const dropped = orphans.map(({ table: name }) => name).filter((name) => !left.includes(name));
  print(context, { orphans, dropped }, () => dropped.map((name) => `dropped ${name}`));
  return left.length > 0 ? 1 : 0;
}
