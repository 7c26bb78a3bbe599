import { assetsOfTable } from '../../triggers/assets.js';
import { loadFiles } from '../../data-files/load/load-files.js';
import { assetUpdatedEvent, newId } from '../../runner/index.js';
import type { Command } from '../context.js';
import { counted, print, say, warn } from '../output/print.js';
import { reportRuns } from '../output/runs.js';

export default (async (context, [table = '', ...files], { id }) => {
  const { pipelines } = context.settings();
  // A project that does not compile must be found out before the rows are in and their event is owed.
  const manifest = pipelines.some(({ when }) => when)
    ? (await context.compile()).manifest
    : undefined;
  const { relation, rows, duplicate, warnings } = await loadFiles(
    await context.warehouse(),
    table,
    files,
    id,
  );
  warnings.forEach(warn);
  const name = `${relation.schema}.${relation.name}`;
  const result = { table: name, rows, duplicate };
  const line = duplicate
    ? `Load ${id ?? ''} is already in ${name}.`
    : `Loaded ${counted(rows, 'row')} into ${name}.`;
  const assets = assetsOfTable(pipelines, relation);
  if (!manifest || assets.length === 0) {
    print(context, { ...result, runs: [] }, () => [line]);
    return 0;
  }
  say(line);
  // A repeated load sends its event again, in case the first command died before it could.
  const events = assets.map((asset) => assetUpdatedEvent({ asset, id: id ?? newId() }));
  return reportRuns(context, await (await context.home(manifest)).send(events), result);
}) satisfies Command<{ readonly id?: string }>;
