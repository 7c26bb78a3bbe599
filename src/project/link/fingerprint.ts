import type { Build } from '../../manifest/build.js';
import { hash } from '../../base/hash.js';
import type { Model } from '../../manifest/manifest.js';
import { isCode, tokenize, withoutLayout } from '../../sql-text/lexer.js';
import type { RenderedQuery } from '../../render/query.js';
import type { Reading } from '../../render/scope.js';
import { isVolatile } from './volatile.js';

/** `queries` are the branches that rendered, and `readings` those that were tried. */
export function fingerprintOf(
  model: Model,
  queries: readonly RenderedQuery[],
  readings: readonly Reading[],
): Pick<Model, 'fingerprint' | 'volatile'> {
  const { body } = model.code;
  if (body.style === 'literal') return { fingerprint: hash(body.sql), volatile: false };
  const branches = queries.map((query) => tokenize(portable(query)).filter(isCode));
  const texts = new Set(branches.map((tokens) => tokens.map(({ text }) => text).join(' ')));
  const sources = deferredSources(model, readings);
  return {
    fingerprint: hash(JSON.stringify([[...texts], sources, rowSettings(model.build, model)])),
    volatile:
      model.volatile ||
      readings.some((it) => it.clock || it.warehouse) ||
      branches.some(isVolatile),
  };
}

/** What only a run can render is not in the renders, so the templates stand in for it. */
export function deferredSources({ code: { body } }: Model, readings: readonly Reading[]): string[] {
  const templates = readings.some(({ deferred }) => deferred)
    ? [...('template' in body ? [body.template] : []), ...readings.flatMap((it) => [...it.macros])]
    : [];
  return templates.map(({ text }) => withoutLayout(text.replace(/\{#[^]*?#\}/g, '')));
}

/** The SQL with each input named as it is in every environment, and without the batch's bounds. */
function portable({ sql, reading }: RenderedQuery): string {
  let text = sql;
  for (const [printed, shape] of reading.shapes) text = text.replaceAll(printed, () => shape);
  const longestFirst = [...reading.names].sort(([a], [b]) => b.length - a.length);
  for (const [printed, name] of longestFirst) {
    text = text.replaceAll(printed, () => `$ref_${name.replace(/\W/g, '_')}`);
  }
  return text;
}

/** The settings that decide which rows a table holds. Those that decide when or how fast do not. */
export function rowSettings(build: Build, { eventTime }: Model): unknown {
  if (build.kind === 'snapshot') return build;
  if (build.kind !== 'incremental') return null;
  const { strategy, slicing: batching, watermark } = build;
  const merge = strategy.name === 'merge' ? strategy : undefined;
  return [
    strategy.name,
    'uniqueKey' in strategy ? strategy.uniqueKey : null,
    merge && [merge.updateColumns, merge.excludeColumns, merge.versionColumn, merge.whenMatched],
    batching && [eventTime, batching.unit],
    watermark?.column,
  ];
}

/** An ephemeral model's SQL is part of its children's. `models` have parents first. */
export function withEphemeralParents(models: readonly Model[]): Model[] {
  const inlined = new Map<string, Model>();
  return models.map((own) => {
    const parents = own.parents.flatMap((name) => inlined.get(name) ?? []);
    const model =
      parents.length === 0
        ? own
        : {
            ...own,
            fingerprint: hash([own, ...parents].map(({ fingerprint }) => fingerprint).join()),
            volatile: [own, ...parents].some(({ volatile }) => volatile),
          };
    if (model.build.kind === 'ephemeral') inlined.set(model.name, model);
    return model;
  });
}
