// What the descriptions of several kinds of node have in common.
import { createHash } from 'node:crypto';
import { mergeMappings } from '../../../base/yaml-tags.js';
import { isRecord } from '../../../base/is-record.js';
import type { Data, MacroCode } from '../../../manifest/code.js';
import type { Documented } from '../../../manifest/documentation.js';
import type { Manifest } from '../../../manifest/manifest.js';
import { macrosOf, nodesOf } from '../../lookup.js';
import { idOfMacro, idOfModel, idOfSource, nameOfModel } from './ids.js';

export const asRecord = (value: unknown): Data => (isRecord(value) ? value : {});
export const asText = (value: unknown): string | null =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : null;
export const asTexts = (value: unknown): string[] =>
  [value].flat().flatMap((it) => asText(it) ?? []);
/** Jinja in YAML gives text. */
export const isOn = (value: unknown): boolean => /^(true|1)$/i.test(String(value));

export const checksumOf = (text: string) => ({
  name: 'sha256',
  checksum: createHash('sha256').update(text).digest('hex'),
});

/** Relative to its own package, as dbt gives paths. */
export const pathInPackage = ({ code }: Manifest, home: string, file: string): string =>
  home === code.package ? file : file.replace(/^.*?(dbt_packages|dbt_modules)\/[^/]+\//, '');

export const patchPathOf = (
  manifest: Manifest,
  documented: Documented | undefined,
): string | null =>
  documented
    ? `${documented.package}://${pathInPackage(manifest, documented.package, documented.file)}`
    : null;

export function describeColumns(documented: Documented | undefined): Record<string, Data> {
  const columns = (documented?.columns ?? []).map((column) => {
    const config = asRecord(column.config);
    const meta = mergeMappings(column.meta, config.meta);
    const tags = [...asTexts(column.tags), ...asTexts(config.tags)];
    const { name, description, quote } = column;
    const described = {
      name,
      description,
      meta,
      tags,
      data_type: asText(column.data_type),
      constraints: describeConstraints(column.constraints),
      quote: quote === undefined ? null : isOn(quote),
      config: { meta, tags },
    };
    return [name, described] as const;
  });
  return Object.fromEntries(columns);
}

export const describeConstraints = (listed: unknown): Data[] =>
  (Array.isArray(listed) ? listed : []).map(asRecord).map((each) => ({
    type: each.type,
    name: asText(each.name),
    expression: asText(each.expression),
    to: asText(each.to),
    to_columns: asTexts(each.to_columns),
    ...(each.columns !== undefined && { columns: asTexts(each.columns) }),
  }));

/** `refs`, `sources` and the ids of both. */
export function describeInputs(
  manifest: Manifest,
  modelNames: readonly string[],
  sourceNames: readonly string[],
) {
  const known = nodesOf(manifest);
  const sources = sourceNames.flatMap((name) => known.sources.get(name) ?? []);
  const models = modelNames.flatMap((name) => known.models.get(name) ?? []);
  // A seed that stands behind a source is a parent here, and no ref.
  const referred = models.filter(({ name }) => !sources.some(({ code }) => code.seed === name));
  return {
    refs: referred.map((it) => ({
      name: nameOfModel(it),
      package: null,
      version: it.code.version?.v ?? null,
    })),
    sources: sources.map(({ name }) => name.split(/\.(.*)/s).slice(0, 2)),
    nodes: [...referred.map(idOfModel), ...sources.map(idOfSource)],
  };
}

/** The ids of the project's macros that a template calls by name or dispatches to. */
export function findCalledMacros({ code }: Manifest, home: string, text: string): string[] {
  const packages = macrosOf(code);
  const find = (name: string, from: readonly string[]): MacroCode[] =>
    from.flatMap((each) => packages.get(each)?.get(name) ?? []).slice(0, 1);
  const called = [...text.matchAll(/\b(?:(\w+)\.)?(\w+)\s*\(\s*(?:['"](\w+)['"])?/g)].flatMap(
    ([, owner, name = '', first]) => {
      if (name !== 'dispatch')
        return find(name, owner === undefined ? [home, code.package] : [owner]);
      const everywhere = [code.package, home, ...packages.keys()];
      return ['snowflake__', 'default__']
        .flatMap((prefix) => find(prefix + (first ?? ''), everywhere))
        .slice(0, 1);
    },
  );
  return [...new Set(called.map(idOfMacro))];
}
