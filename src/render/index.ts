import { ModelError } from '../base/errors.js';
import { hash } from '../base/hash.js';
import type { Model, Test } from '../manifest/manifest.js';
import { splitStatements } from '../sql-text/lexer.js';
import { parenthesized } from '../sql-text/quoting.js';
import type { RenderContext, Rendered, RenderOptions } from './contract.js';
import { renderJinja } from './dbt/context.js';
import { evaluate, type RenderedQuery, wholeQuery } from './query.js';
import { subjectOfModel, subjectOfTest } from './scope.js';

export type * from './contract.js';
export { hasRunHooks, renderHooks, renderRunHooks } from './hooks.js';
export { lineInFile } from './line-map.js';

export async function renderModel(
  context: RenderContext,
  model: Model,
  options: RenderOptions,
): Promise<Rendered> {
  if (model.build.kind === 'unsupported') throw new ModelError(model.build.reason);
  const setting = { context, subject: subjectOfModel(model), options };
  const query = await wholeQuery(setting, model.code.body);
  const { header } = model.code;
  const headers = [...query.reading.header];
  if (header) headers.push((await evaluate(setting, (scope) => renderJinja(scope, header))).value);
  const sql = model.code.empty ? `select * from ${parenthesized(query.sql)} limit 0` : query.sql;
  return { sql, shape: shapeOf(query), header: headers.flatMap(splitStatements) };
}

/** Replaced inputs and `self` do not count either: they change where rows are read, not how. */
export function shapeOf({ sql, reading }: RenderedQuery): string | undefined {
  if (reading.batch) return undefined;
  let text = sql;
  for (const [printed, shape] of reading.shapes) text = text.replaceAll(printed, () => shape);
  return hash(text);
}

/** A query for the rows that fail the test. */
export async function renderTest(
  context: RenderContext,
  test: Test,
  options: RenderOptions,
): Promise<string> {
  const { body, limit } = test.code;
  const { sql } = await wholeQuery({ context, subject: subjectOfTest(test), options }, body);
  return limit === undefined ? sql : `select * from ${parenthesized(sql)} limit ${limit}`;
}
