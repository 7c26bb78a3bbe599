import { hash } from '../../base/hash.js';
import { isRecord } from '../../base/is-record.js';
import { isCosmetic, isNode, open } from '../parse/raw.js';
import type { Expr } from '../parse/syntax.js';
import { STAND_INS } from '../proofs/reach/claim.js';
import type { ColumnSource, Derivation } from './lineage.js';

/** What `operation` makes of `parts`. `table` is the one that it reads itself. */
export function derive(
  operation: string,
  parts: readonly Derivation[],
  table?: string,
): Derivation {
  const own = [...(operation.match(STAND_INS) ?? []), ...(table === undefined ? [] : [table])];
  const lists = [own, ...parts.map(({ signature }) => signature.parameters)];
  const parameters = [...new Set(lists.flat())];
  const shape = JSON.stringify([
    operation.replace(STAND_INS, '?'),
    parts.map(({ signature }) => signature.shape),
    lists.map((list) => list.map((parameter) => parameters.indexOf(parameter))),
  ]);
  return {
    signature: { shape: hash(shape), parameters },
    sources: mergeSources(parts.flatMap(({ sources }) => sources)),
  };
}

export function mergeSources(sources: readonly ColumnSource[]): ColumnSource[] {
  const merged = new Map<string, ColumnSource>();
  for (const source of sources) {
    const key = JSON.stringify([source.table, source.column]);
    if (!merged.get(key)?.isCertain) merged.set(key, source);
  }
  return [...merged.values()];
}

export const asUncertain = (derivation: Derivation): Derivation => ({
  ...derivation,
  sources: derivation.sources.map((source) => ({ ...source, isCertain: false })),
});

/** For parts whose order means nothing. */
export const inAnyOrder = (parts: readonly Derivation[]): Derivation[] =>
  parts.toSorted((a, b) => a.signature.shape.localeCompare(b.signature.shape));

/** All that a node of the parser's tree says, other than its `args` and the names of columns. */
export function outline(raw: unknown, args: readonly Expr[]): string {
  const skipped = new Set<unknown>(args.map((arg) => arg.raw));
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (!isRecord(value)) return value;
    if (skipped.has(value)) return '?';
    const [tag, fields] = isNode(value) ? open(value) : [];
    if (tag === 'column') return '?';
    if (tag === 'paren' || tag === 'annotated') return visit(fields?.this);
    if (tag === 'function' || tag === 'aggregate_function')
      return [String(fields?.name).toUpperCase(), visit({ ...fields, name: undefined })];
    const meant = Object.entries(value).filter(([field]) => !isCosmetic(field));
    return Object.fromEntries(meant.map(([field, part]) => [field, visit(part)]));
  };
  return JSON.stringify(visit(raw));
}
