import { leadingWord } from '../../../sql-text/lexer.js';
import type { HookStatement, RenderOptions } from '../../../render/contract.js';
import { renderHooks } from '../../../render/index.js';
import type { BuildContext } from '../context.js';

/** A hook's statements in order: `inside` is the stretch next to the write that can share its transaction. */
export interface Hooks {
  readonly inside: readonly string[];
  readonly outside: readonly string[];
}

export const NO_HOOKS: Hooks = { inside: [], outside: [] };

/** Anything else may be DDL, which would commit the transaction around it. */
const isPlainDml = ({ sql, transaction }: HookStatement): boolean =>
  transaction && ['INSERT', 'UPDATE', 'DELETE', 'MERGE', 'TRUNCATE'].includes(leadingWord(sql));

const setsSession = (sql: string): boolean =>
  ['USE', 'SET', 'UNSET'].includes(leadingWord(sql)) || /^\s*alter\s+session\b/i.test(sql);

export async function hooksOf(
  context: BuildContext,
  when: 'pre' | 'post',
  options: RenderOptions,
): Promise<Hooks> {
  const all = await renderHooks(context.render, context.model, when, options);
  if (when === 'post') {
    const cut = all.findIndex((statement) => !isPlainDml(statement));
    const texts = all.map(({ sql }) => sql);
    return cut < 0
      ? { inside: texts, outside: [] }
      : { inside: texts.slice(0, cut), outside: texts.slice(cut) };
  }
  const rest = all.filter(({ sql }) => !setsSession(sql));
  const cut = rest.findLastIndex((statement) => !isPlainDml(statement)) + 1;
  const texts = rest.map(({ sql }) => sql);
  return { outside: texts.slice(0, cut), inside: texts.slice(cut) };
}

/** Each invocation has a new session, so what sets one up is run once in each. */
export async function prepareSession(
  context: Pick<BuildContext, 'render' | 'model' | 'session' | 'prepared'>,
  header: readonly string[],
  options: RenderOptions,
): Promise<void> {
  const { render, model, session, prepared } = context;
  const hooks = prepared.has('') ? [] : await renderHooks(render, model, 'pre', options);
  prepared.add('');
  for (const sql of [...hooks.map((hook) => hook.sql).filter(setsSession), ...header]) {
    if (!prepared.has(sql)) await session.query(sql);
    prepared.add(sql);
  }
}
