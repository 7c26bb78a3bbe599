import semver from 'semver';
import { InputError } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { YamlNode } from '../files/yaml-node.js';
import { failedFetch, fetchFor } from './download.js';
import type { PackageSpec } from './specs.js';

export type HubSpec = PackageSpec & { readonly kind: 'hub' };

/** What the hub knows of one package. */
export interface HubListing {
  /** Its present name, if it was renamed. */
  readonly id: string;
  readonly versions: YamlNode;
}

export async function fetchListing(spec: HubSpec): Promise<HubListing> {
  const hub = (process.env.DBT_PACKAGE_HUB_URL ?? 'https://hub.getdbt.com').replace(/\/$/, '');
  const response = await fetchFor(spec, `${hub}/api/v1/${spec.id}.json`);
  const value: unknown = await response.json().catch(() => undefined);
  if (!isRecord(value) || !isRecord(value.versions))
    throw failedFetch(spec, 'the answer lists no versions', 'check DBT_PACKAGE_HUB_URL');
  const [owner, name] = spec.id.split('/');
  const renamed = (to: unknown, from = '') => (typeof to === 'string' && to !== '' ? to : from);
  return {
    id: `${renamed(value.redirectnamespace, owner)}/${renamed(value.redirectname, name)}`,
    versions: new YamlNode(`the hub's ${spec.id}`, {
      value: value.versions,
      lineOf: () => undefined,
    }),
  };
}

/** The newest version that every spec allows. */
export function chooseVersion({ id, versions }: HubListing, specs: readonly HubSpec[]): string {
  const ranges = specs.flatMap((spec) => spec.ranges);
  // To ask for a prerelease by name is to allow it.
  const prerelease =
    specs.some((spec) => spec.prerelease) || ranges.some((it) => /\d-?[a-z]/i.test(it));
  const options = { loose: true, includePrerelease: prerelease };
  const listed = Object.keys(versions.mapping());
  const chosen = semver.maxSatisfying(listed, ranges.join(' '), options);
  if (chosen !== null) return chosen;
  const asked = specs.map(({ ranges: own, at }) => `${own.join(', ')} (${at.file})`).join(' and ');
  const newest = semver.maxSatisfying(listed, '*', options) ?? 'none';
  throw new InputError(`no version of ${id} is ${asked}`, {
    hint: `change a version in packages.yml; the newest is ${newest}`,
    at: specs[0]?.at,
  });
}
