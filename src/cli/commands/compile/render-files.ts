import { addUnits } from '../../../time/calendar.js';
import { explain, ModelError, QueryError } from '../../../base/errors.js';
import type { Interval } from '../../../time/intervals.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import { wantedRange } from '../../../planning/batch-ranges.js';
import { findBatching } from '../../../manifest/manifest.js';
import { type RenderContext, renderModel, renderTest } from '../../../render/index.js';
import { readOnly, type Session } from '../../../runner/index.js';
import type { Context } from '../../context.js';

export interface RenderedFile {
  /** `incremental` has the models whose SQL differs once their table exists. */
  readonly folder: 'models' | 'incremental' | 'tests';
  readonly name: string;
  readonly sql: string;
}

/** The newest batch that is due, or the first if none is yet. */
export function newestBatch(model: Model, nowMs: number): Interval | undefined {
  const batching = findBatching(model);
  if (!batching) return undefined;
  const { unit, beginMs } = batching;
  const startMs = Math.max(beginMs, addUnits(unit, wantedRange(batching, nowMs).endMs, -1));
  return { startMs, endMs: addUnits(unit, startMs, 1) };
}

/** The SQL of the models and their tests. The warehouse is opened only if a template asks it something. */
export async function renderFiles(
  context: Pick<Context, 'warehouse' | 'clock'>,
  manifest: Manifest,
  models: readonly Model[],
): Promise<{ rendered: RenderedFile[]; warnings: string[] }> {
  const nowMs = context.clock.nowMs();
  const rendered: RenderedFile[] = [];
  const warnings = new Set<string>();
  const open: { session?: Promise<Session> } = {};
  const session = () =>
    (open.session ??= context
      .warehouse()
      .then(async (warehouse) =>
        readOnly(await warehouse.open({ tag: { kind: 'compile' } }), (sql) =>
          warnings.add(`a template sends this, which compile does not: ${sql}`),
        ),
      ));
  const offline: RenderContext = {
    manifest,
    runId: 'compile',
    nowMs,
    fullRefresh: false,
    say: () => undefined,
  };
  const online: RenderContext = {
    ...offline,
    warehouse: {
      query: async (sql) => (await session()).query(sql),
      inspect: async (relations) => (await session()).inspect(relations),
    },
  };

  /** What a template asks about may not have been built yet. */
  async function sqlOf(
    name: string,
    first: RenderContext,
    render: (at: RenderContext) => Promise<string>,
  ) {
    try {
      return await render(first);
    } catch (error) {
      if (!open.session && !(error instanceof ModelError || error instanceof QueryError))
        throw error;
      warnings.add(`${name} is written without the warehouse's answers: ${explain(error)}`);
      return render(offline).catch(() => undefined);
    }
  }

  try {
    for (const model of models) {
      const { name, build, type, code } = model;
      if (type === 'seed' || build.kind === 'unsupported') continue;
      const window = newestBatch(model, nowMs);
      // With a warehouse, a TypeScript model would go and fetch its rows.
      const branch = (incremental: boolean) =>
        sqlOf(name, code.body.style === 'script' ? offline : online, async (at) => {
          const { header, sql } = await renderModel(at, model, { incremental, window });
          return [...header, sql].join('\n;\n');
        });
      const sql = await branch(false);
      if (sql !== undefined) rendered.push({ folder: 'models', name, sql });
      const later = build.kind === 'incremental' ? await branch(true) : undefined;
      if (later !== undefined && later !== sql)
        rendered.push({ folder: 'incremental', name, sql: later });
    }
    const chosen = new Map(models.map((model) => [model.name, model]));
    for (const test of manifest.tests.filter(({ scope }) => scope !== 'unit')) {
      const owner = chosen.get(test.owner ?? '');
      if (!owner && models.length < manifest.models.length) continue;
      const options = { incremental: false, window: owner && newestBatch(owner, nowMs) };
      const sql = await sqlOf(test.name, online, (at) => renderTest(at, test, options));
      if (sql !== undefined) rendered.push({ folder: 'tests', name: test.name, sql });
    }
  } finally {
    await open.session?.then(
      (opened) => opened.close(),
      () => undefined,
    );
  }
  return { rendered, warnings: [...warnings] };
}
