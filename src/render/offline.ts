// Renders with no warehouse and a clock that never moves, so that two results can be compared.
import type { Manifest, Model, Test } from '../manifest/manifest.js';
import { isCode, tokenize } from '../sql-text/lexer.js';
import type { RenderContext } from './contract.js';
import { renderHooks } from './hooks.js';
import { ownQuery, type RenderedQuery, wholeQuery } from './query.js';
import { ANY_WINDOW, anyWindowOf, subjectOfModel, subjectOfTest } from './scope.js';

const offline = (manifest: Manifest): RenderContext => ({
  manifest,
  runId: 'compile',
  nowMs: ANY_WINDOW.endMs,
  fullRefresh: false,
  say: () => undefined,
});

export function renderOffline(
  manifest: Manifest,
  model: Model,
  incremental: boolean,
): Promise<RenderedQuery> {
  const options = { incremental, window: anyWindowOf(model) };
  const setting = { context: offline(manifest), subject: subjectOfModel(model), options };
  return wholeQuery(setting, model.code.body);
}

/** For a first build, with its ephemeral parents named and not inlined. */
export function renderOwnOffline(manifest: Manifest, model: Model): Promise<RenderedQuery> {
  const options = { incremental: false, window: anyWindowOf(model) };
  const setting = { context: offline(manifest), subject: subjectOfModel(model), options };
  return ownQuery(setting, model.code.body);
}

export function renderTestOffline(manifest: Manifest, test: Test): Promise<RenderedQuery> {
  const options = { incremental: false };
  const setting = { context: offline(manifest), subject: subjectOfTest(test), options };
  const { body } = test.code;
  return wholeQuery(setting, body.style === 'unit' ? { style: 'literal', sql: '' } : body);
}

/** The model's hooks without their literals. */
export async function renderHookWords(manifest: Manifest, model: Model): Promise<string> {
  const options = { incremental: true, window: anyWindowOf(model) };
  const hooks = [
    ...(await renderHooks(offline(manifest), model, 'pre', options)),
    ...(await renderHooks(offline(manifest), model, 'post', options)),
  ];
  return hooks
    .flatMap(({ sql }) => tokenize(sql).filter(isCode))
    .map(({ kind, text }) => (kind === 'string' || kind === 'number' ? '?' : text))
    .join(' ');
}
