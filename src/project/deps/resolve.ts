import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../base/errors.js';
import type { Data } from '../../manifest/code.js';
import { readProjectYaml } from '../dbt/packages.js';
import { checkOut, downloadTarball } from './download.js';
import { chooseVersion, fetchListing, type HubListing, type HubSpec } from './hub.js';
import { describeSpec, listPackageEntries, type PackageSpec, readSpec } from './specs.js';

/** A package whose files are at hand. */
export interface Fetched {
  /** From its `dbt_project.yml`. */
  readonly name: string;
  readonly folder: string;
  readonly spec: PackageSpec;
  /** Its entry in the lock. */
  readonly pinned: Data;
}

const ROUNDS_MAX = 50;

/** Fetches packages into a scratch folder, each once. */
export class Resolver {
  readonly #listings = new Map<string, Promise<HubListing>>();
  readonly #fetched = new Map<string, Promise<Fetched>>();

  constructor(
    private readonly directory: string,
    private readonly scratch: string,
  ) {}

  /** `wanted` and all that they need. A package's choice of version can change what is needed, so it repeats. */
  async resolve(wanted: readonly PackageSpec[]): Promise<Fetched[]> {
    let found: Fetched[] = [];
    for (let round = 0; round < ROUNDS_MAX; round++) {
      const next = await this.fetchAll([...wanted, ...found.flatMap(listNeeds)]);
      if (next.length === found.length && next.every((it) => found.includes(it))) return next;
      found = next;
    }
    throw new InputError('the versions of the packages do not settle', {
      hint: 'pin them in packages.yml',
    });
  }

  /** One package for each name. Several specs of one hub package narrow its version. */
  async fetchAll(specs: readonly PackageSpec[]): Promise<Fetched[]> {
    const hub: { spec: HubSpec; listing: HubListing }[] = [];
    for (const spec of specs)
      if (spec.kind === 'hub')
        hub.push({
          spec,
          listing: await remember(this.#listings, spec.id, () => fetchListing(spec)),
        });
    const byName = new Map<string, Fetched>();
    for (const spec of specs) {
      const id = hub.find((it) => it.spec === spec)?.listing.id;
      const alike = hub.filter(({ listing }) => listing.id === id);
      const fetched = await (spec.kind === 'hub'
        ? this.#fetchFromHub(spec, alike)
        : this.#fetch(spec));
      const rival = byName.get(fetched.name) ?? fetched;
      if (rival !== fetched) {
        const [first, second] = [rival, fetched].map(
          ({ spec: it }) => `${describeSpec(it)} (${it.at.file})`,
        );
        throw new InputError(
          `${first ?? ''} and ${second ?? ''} are two copies of the package ${fetched.name}`,
          {
            hint: 'ask for it from one place, at one revision',
          },
        );
      }
      byName.set(fetched.name, fetched);
    }
    return [...byName.values()];
  }

  async #fetchFromHub(spec: HubSpec, alike: readonly { spec: HubSpec; listing: HubListing }[]) {
    const own = await remember(this.#listings, spec.id, () => fetchListing(spec));
    // The listing under a package's present name has its newest versions.
    const listing = await remember(this.#listings, own.id, () =>
      fetchListing({ ...spec, id: own.id }),
    );
    const version = chooseVersion(
      listing,
      alike.map((it) => it.spec),
    );
    return remember(this.#fetched, `${listing.id} ${version}`, async () => {
      const address = listing.versions.get(version).get('downloads').get('tarball').text();
      return describe(spec, await downloadTarball(spec, address, this.#newFolder()), {
        package: listing.id,
        version,
      });
    });
  }

  #fetch(spec: Exclude<PackageSpec, HubSpec>): Promise<Fetched> {
    switch (spec.kind) {
      case 'local': {
        const folder = resolve(this.directory, spec.path);
        return remember(this.#fetched, folder, () =>
          Promise.resolve(describe(spec, folder, spec.written)),
        );
      }
      case 'tarball':
        return remember(this.#fetched, spec.url, async () =>
          describe(spec, await downloadTarball(spec, spec.url, this.#newFolder()), spec.written),
        );
      case 'git': {
        const { url, revision, subdirectory = '' } = spec;
        return remember(
          this.#fetched,
          [url.replace(/\.git$/, ''), revision, subdirectory].join(' '),
          async () => {
            const folder = this.#newFolder();
            const commit = await checkOut(spec, folder);
            return describe(spec, join(folder, join('/', subdirectory)), {
              ...spec.written,
              revision: commit,
            });
          },
        );
      }
    }
  }

  #newFolder = (): string => join(this.scratch, String(this.#fetched.size));
}

function remember<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

function describe(spec: PackageSpec, folder: string, pinned: Data): Fetched {
  const name = existsSync(folder) ? readProjectYaml(folder, '.').get('name').value : undefined;
  if (typeof name === 'string' && /^\w+$/.test(name))
    return { name, folder, spec, pinned: { name, ...pinned } };
  throw new InputError(`${describeSpec(spec)} has no dbt_project.yml with a plain name`, {
    hint: 'check its path, or its subdirectory',
    at: spec.at,
  });
}

const listNeeds = ({ name, folder, spec }: Fetched): PackageSpec[] =>
  listPackageEntries(folder).map((entry) => ({
    ...readSpec(entry, spec.kind === 'local' ? process.env : {}),
    at: { ...entry.at, file: `${name}/${entry.file}` },
  }));
