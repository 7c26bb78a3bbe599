import type { Freshness, Source } from '../manifest/manifest.js';
import type { RenderContext } from './contract.js';
import { renderJinja } from './dbt/context.js';
import { sourceRelation } from './inputs.js';
import { oneQuery } from './one-query.js';
import { evaluate } from './query.js';
import { subjectOfOperation } from './scope.js';

/** A query for when the source was last loaded. In it, `this` is the source. */
export async function renderLoadedAt(
  context: RenderContext,
  source: Source,
  { query }: Freshness,
): Promise<string> {
  const subject = subjectOfOperation(source.name, source.code.package, query.file);
  const { value } = await evaluate({ context, subject, options: { incremental: false } }, (scope) =>
    renderJinja({ ...scope, extra: { this: sourceRelation(scope, source) } }, query),
  );
  return oneQuery(value, query.file);
}
