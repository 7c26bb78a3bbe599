import type { WrittenName } from '../../manifest/code.js';
import type { Manifest, Source } from '../../manifest/manifest.js';
import { foldName } from '../../sql-text/quoting.js';
import { exactName } from '../../render/names.js';
import { plainText } from '../../render/sqlmesh/nodes.js';
import { printable } from '../dbt/naming.js';

const PART = /"(?:[^"]|"")+"|[\p{L}\p{N}_$-]+/gu;

/** The one to three parts of a table's name, as written, or `undefined` if it is not one. */
export function partsOf(text: string): string[] | undefined {
  // `"shop.sales"` is a name in a string, as `'shop.sales'` is.
  const name = /^'|^"[^"]*\.[^"]*"$/.test(text) ? plainText(text) : text;
  const parts = name.match(PART) ?? [];
  return parts.length > 0 && parts.length <= 3 && parts.join('.') === name ? parts : undefined;
}

export const plainName = (parts: readonly string[]): string => parts.map(plainText).join('.');

export function writtenOf({ environment }: Manifest, parts: readonly string[]): WrittenName {
  const [identifier = '', schema = environment.schema, database = environment.database] =
    parts.toReversed();
  return printable({ database, schema: schema || 'public', identifier });
}

/** A model in the database that config.yaml connects to is built in the environment's instead. */
export const withoutHomeDatabase = (
  { code }: Manifest,
  parts: readonly string[],
): readonly string[] =>
  parts.length === 3 && foldName(parts[0] ?? '') === code.sqlmesh?.database
    ? parts.slice(1)
    : parts;

/** A table that no model builds. `columns`, by name, come from an external model. */
export function sourceOf(
  manifest: Manifest,
  parts: readonly string[],
  columns?: Readonly<Record<string, unknown>>,
): Source {
  const written = writtenOf(manifest, parts);
  const named = parts.length === 1 ? [manifest.environment.schema, ...parts] : parts;
  return {
    name: named
      .map((part) => (part.startsWith('"') ? plainText(part) : part.toLowerCase()))
      .join('.'),
    relation: exactName(written),
    tags: [],
    code: {
      package: manifest.code.package,
      written,
      config: columns ? { external: true } : {},
      columns,
    },
  };
}
