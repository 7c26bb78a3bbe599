import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Data } from '../../manifest/code.js';
import { fromJs, toJson } from '../../template/index.js';
import { readDbtYaml } from '../dbt/packages.js';
import { type PackageSpec, readSpec, renderEntryText } from './specs.js';

const FILE = 'package-lock.yml';

/** What dbt fills in before it hashes an entry. */
const DEFAULTS: Readonly<Record<PackageSpec['kind'], Data>> = {
  hub: { install_prerelease: false },
  git: { revision: null, 'warn-unpinned': null, subdirectory: null },
  tarball: {},
  local: {},
};

/** dbt's hash of what `packages.yml` asks for, so that each honours the other's lock. */
export function hashSpecs(specs: readonly PackageSpec[]): string {
  const texts = specs.map(({ kind, written, at }) => {
    const rendered = Object.entries(written).map(([key, value]): [string, unknown] => [
      key,
      typeof value === 'string' ? renderEntryText(value, at, process.env) : value,
    ]);
    const entry = { ...DEFAULTS[kind], ...Object.fromEntries(rendered), unrendered: written };
    return toJson(fromJs(entry), { sortKeys: true });
  });
  return createHash('sha1').update(texts.sort().join('\n')).digest('hex');
}

/** The pinned packages, if the lock was made for what is asked now. */
export function readLock(directory: string, hash: string): PackageSpec[] | undefined {
  if (!existsSync(join(directory, FILE))) return undefined;
  const lock = readDbtYaml(directory, FILE);
  if (lock.get('sha1_hash').value !== hash) return undefined;
  return lock
    .get('packages')
    .items()
    .map((entry) => readSpec(entry, process.env));
}

export function writeLock(directory: string, hash: string, packages: readonly Data[]): void {
  writeFileSync(
    join(directory, FILE),
    stringify({ packages, sha1_hash: hash }, { lineWidth: 0, version: '1.1' }),
  );
}
