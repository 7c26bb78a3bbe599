import { InputError } from '../../base/errors.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { type RenderContext, renderModel, renderTest } from '../../render/index.js';
import { renderInline } from '../../render/operation.js';
import { readOnly, type Session, withSession } from '../../runner/index.js';
import { parenthesized } from '../../sql-text/quoting.js';
import { withDeferral } from '../change/prepare.js';
import type { Command } from '../context.js';
import { print, table, warn } from '../output/print.js';
import { chooseNodes, type SelectionOptions } from '../selection.js';
import { parseVars } from '../start-run.js';
import { newestBatch } from './compile/render-files.js';
import { createRenderContext } from '../render-context.js';

interface Options extends SelectionOptions {
  readonly inline?: string;
  readonly limit?: string;
  readonly vars?: string;
}

export default (async (context, _args, options) => {
  const { inline, select, limit = '5' } = options;
  if ((inline === undefined) === (select === undefined)) {
    throw new InputError('show needs either --select or --inline', {
      hint: `tidemark show --select orders, or tidemark show --inline "select * from {{ ref('orders') }}"`,
    });
  }
  if (!/^(-1|\d{1,9})$/.test(limit))
    throw new InputError(`--limit is "${limit}"`, { hint: 'give a number of rows, or -1 for all' });
  const vars = parseVars(options.vars);
  const { manifest: own } = await context.compile(vars);
  const nodes = select
    ? await chooseNodes(context, own, { ...options, indirectSelection: 'empty' }, vars)
    : [];
  const manifest = await withDeferral(
    context,
    own,
    nodes.flatMap(({ model }) => model ?? []),
  );
  const shown = await withSession(
    await context.warehouse(),
    { tag: { kind: 'show' } },
    async (session) => {
      const guarded = readOnly(session, (sql) => {
        warn(`a template sends this, which show does not: ${sql}`);
      });
      const render = createRenderContext(context, manifest, guarded, 'show');
      const preview = async (name: string, sql: string) => {
        const { columns, rows } = await session.query(
          limit === '-1' ? sql : `select * from ${parenthesized(sql)} limit ${limit}`,
        );
        return { name, columns: columns.map((column) => column.name), rows };
      };
      const results =
        inline === undefined ? [] : [await preview('inline', await renderInline(render, inline))];
      for (const { name, model, test } of nodes) {
        if (model)
          results.push(await preview(name, await renderAsNow(render, session, manifest, model)));
        if (test)
          results.push(await preview(name, await renderTest(render, test, { incremental: false })));
      }
      return results;
    },
  );
  const [first] = shown;
  if (!first) throw new InputError('the selection has no model or test', { hint: 'name a model' });
  print(context, { columns: first.columns, rows: first.rows, shown }, () =>
    shown.flatMap(({ name, columns, rows }) => [
      ...(shown.length > 1 ? [`${name}:`] : []),
      ...table([columns, ...rows.map((row) => row.map((value) => value ?? 'NULL'))]),
    ]),
  );
  return 0;
}) satisfies Command<Options>;

/** The query as the next run would send it, for its newest batch if it has batches. */
async function renderAsNow(
  render: RenderContext,
  session: Session,
  { models }: Manifest,
  chosen: Model,
) {
  const model = models.find(({ name }) => name === chosen.name) ?? chosen;
  const [stored] =
    model.build.kind === 'incremental' ? await session.inspect([model.relation]) : [];
  const options = {
    incremental: stored?.empty === false,
    window: newestBatch(model, render.nowMs),
  };
  const { header, sql } = await renderModel(render, model, options);
  for (const statement of header) await session.query(statement);
  return sql;
}
