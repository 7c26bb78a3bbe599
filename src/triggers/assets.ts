import type { Interval } from '../time/intervals.js';
import type { Condition, Pipeline } from '../manifest/settings.js';
import type { Relation } from '../sql-text/quoting.js';

/** One finished load of one asset. */
export interface AssetUpdate {
  /** Canonical. */
  readonly asset: string;
  /** Identifies the load: a resend has the same id. */
  readonly id: string;
  /** When the producer says that it happened. */
  readonly atMs?: number | undefined;
  /** The event time that changed. */
  readonly range?: Interval | undefined;
}

/** Keeps a name within a DynamoDB key, whatever its characters. */
export const ASSET_LENGTH_MAX = 255;

/** `snowflake://` names ignore letter case; any other name is exact. */
export const canonicalAsset = (name: string): string =>
  /^snowflake:\/\//i.test(name) ? name.toLowerCase() : name;

export const modelAsset = (model: string): string => `model:${model}`;

/** The model that a `model:` asset names. */
export const modelOfAsset = (asset: string): string | undefined => /^model:(.*)$/s.exec(asset)?.[1];

export function assetsIn(condition: Condition | undefined): string[] {
  if (condition === undefined) return [];
  if (typeof condition === 'string') return [condition];
  return [...new Set(('all' in condition ? condition.all : condition.any).flatMap(assetsIn))];
}

export const awaitedAssets = (pipelines: readonly Pipeline[]): string[] => [
  ...new Set(pipelines.flatMap(({ when }) => assetsIn(when))),
];

/** The awaited `snowflake://` assets that name this schema and table, in any database. */
export function assetsOfTable(
  pipelines: readonly Pipeline[],
  { schema, name }: Pick<Relation, 'schema' | 'name'>,
): string[] {
  const ending = `/${schema}/${name}`.toLowerCase();
  return awaitedAssets(pipelines).filter(
    (asset) => asset.startsWith('snowflake://') && asset.endsWith(ending),
  );
}
