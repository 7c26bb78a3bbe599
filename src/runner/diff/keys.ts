import { findIdentityCandidates } from '../../changes/feeds/layout.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import type { Column } from '../../sql-text/catalog.js';
import { findColumn } from '../../sql-text/columns.js';
import { quoteName } from '../../sql-text/quoting.js';
import type { SharedColumn } from '../../statements/diff/columns.js';

export interface KeyCandidate {
  readonly key: readonly SharedColumn[];
  /** Every write checks it, so a join on it cannot multiply rows by much. */
  readonly isEnforced: boolean;
}

/** What may tell the model's rows apart, likeliest first: its own key, then tested, grouped and id-like columns. */
export function listKeyCandidates(
  manifest: Manifest,
  { name, build, traits }: Model,
  columns: readonly Column[],
  shared: readonly SharedColumn[],
): KeyCandidate[] {
  const strategy = build.kind === 'incremental' ? build.strategy : undefined;
  const enforced = [
    ...(strategy?.name === 'merge' ? [strategy.uniqueKey] : []),
    ...manifest.tests.flatMap(({ uniqueOn, models, severity }) =>
      uniqueOn !== undefined && severity === 'error' && models[0] === name ? [[uniqueOn]] : [],
    ),
  ];
  const seenByReaders = manifest.models
    .flatMap((reader) => reader.traits.inputs)
    .find((input) => input.name === `model:${name}` && input.identity)?.identity;
  const comparable = columns.filter((column) => shared.some((it) => it.name === column.name));
  const guesses = findIdentityCandidates(comparable, comparable).map(quoteName);
  const others = [
    build.kind === 'snapshot' ? [build.columns.scdId ?? []].flat() : undefined,
    strategy && 'uniqueKey' in strategy ? strategy.uniqueKey : undefined,
    traits.rows?.identity ?? seenByReaders,
    ...guesses.slice(0, 1).map((guess) => [guess]),
    guesses.slice(0, 2),
  ];
  const tried = new Set<string>();
  return [...enforced, ...others].flatMap((parts = [], at) => {
    const key = parts.flatMap(
      (part) => shared.find((it) => it.name === findColumn(part, columns)?.name) ?? [],
    );
    const id = JSON.stringify(key.map((column) => column.name));
    if (key.length === 0 || key.length < parts.length || tried.has(id)) return [];
    tried.add(id);
    return { key, isEnforced: at < enforced.length };
  });
}
