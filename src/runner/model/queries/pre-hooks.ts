import type { HookStatement, RenderOptions } from '../../../render/contract.js';
import { type HookGroup, renderHooksInTurn } from '../../../render/index.js';
import type { BuildContext } from '../context.js';
import { isPlainDml, readingOnly, setsSession, setUpSession } from './hooks.js';

class TemplateWrites extends Error {}

/**
 * Renders hooks against what the DML before them does, in a transaction that is rolled back. That
 * DML can then still commit with the model's rows. A template that writes cannot be rendered so.
 */
async function renderAfterTrial(
  { render, model, session }: BuildContext,
  dml: readonly HookStatement[],
  options: RenderOptions,
  from: number,
): Promise<HookGroup | undefined> {
  const warehouse = readingOnly(session, () => Promise.reject(new TemplateWrites()));
  await session.query('begin transaction');
  try {
    for (const { sql } of dml) await session.query(sql);
    const turn = { from, isDue: true };
    return await renderHooksInTurn({ ...render, warehouse }, model, 'pre', options, turn);
  } catch (error) {
    if (error instanceof TemplateWrites) return undefined;
    throw error;
  } finally {
    await session.query('rollback');
  }
}

/** The pre-hooks from `from` on, up to one that needs those before it committed. It sets the session up as they say. */
export async function renderPreHooks(
  context: BuildContext,
  options: RenderOptions,
  from: number,
  isInnerBatch = false,
): Promise<HookGroup> {
  const { render, model, isPreview } = context;
  const statements: HookStatement[] = [];
  let next: number | undefined = from;
  while (next !== undefined) {
    const isDue = statements.length === 0 || isPreview === true || isInnerBatch;
    if (!isDue && !statements.every(isPlainDml)) break;
    const group: HookGroup | undefined = isDue
      ? await renderHooksInTurn(render, model, 'pre', options, { from: next, isDue, isInnerBatch })
      : await renderAfterTrial(context, statements, options, next);
    if (!group) break;
    await setUpSession(context, group.statements.map(({ sql }) => sql).filter(setsSession));
    statements.push(...group.statements.filter(({ sql }) => !setsSession(sql)));
    ({ next } = group);
  }
  return { statements, next };
}
