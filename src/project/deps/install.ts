import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.js';
import type { Data } from '../../manifest/code.js';
import { findInstallPath, readProjectYaml } from '../dbt/packages.js';
import { hashSpecs, readLock, writeLock } from './lock.js';
import { type Fetched, Resolver } from './resolve.js';
import { listPackageEntries, readSpec } from './specs.js';

export interface InstallOptions {
  /** Choose versions afresh, even if the lock fits. */
  readonly upgrade?: boolean;
  /** Write the lock, and install nothing. */
  readonly lock?: boolean;
}

/** Gives the lock's entries. What is installed is touched only once every package is at hand. */
export async function installPackages(directory: string, options: InstallOptions): Promise<Data[]> {
  const wanted = listPackageEntries(directory).map((entry) => readSpec(entry, process.env));
  if (wanted.length === 0) return [];
  const hash = hashSpecs(wanted);
  const locked = options.upgrade ? undefined : readLock(directory, hash);
  const home = resolve(directory, findInstallPath(readProjectYaml(directory, '.')));
  mkdirSync(home, { recursive: true });
  const scratch = mkdtempSync(join(home, '.fetching-'));
  try {
    const resolver = new Resolver(directory, scratch);
    const packages = await (locked ? resolver.fetchAll(locked) : resolver.resolve(wanted));
    const pinned = packages.map((each) => each.pinned);
    if (!options.lock) replaceInstalled(realpathSync(directory), realpathSync(home), packages);
    if (!locked) writeLock(directory, hash, pinned);
    return pinned;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function replaceInstalled(directory: string, home: string, packages: readonly Fetched[]): void {
  const own = [
    directory,
    ...packages.flatMap(({ spec, folder }) => (spec.kind === 'local' ? realpathSync(folder) : [])),
  ];
  const holdsOwn = (path: string) => own.some((folder) => (folder + sep).startsWith(path + sep));
  const isCopy = (path: string) =>
    lstatSync(path).isSymbolicLink() ||
    (existsSync(join(path, 'dbt_project.yml')) && !holdsOwn(path));
  const moved = packages.filter(({ name, folder }) => realpathSync(folder) !== join(home, name));
  const entries = readdirSync(home);
  const blocked = moved.find(({ name }) => entries.includes(name) && !isCopy(join(home, name)));
  if (blocked) {
    throw new InputError(
      `${relative(directory, join(home, blocked.name))} is in the way of a package`,
      {
        hint: 'move it, or change packages-install-path',
      },
    );
  }
  // A folder outside the project may hold other projects, and the project's own may hold local ones.
  const isPrivate = home.startsWith(directory + sep);
  const folders = moved.map(({ folder }) => realpathSync(folder));
  for (const entry of entries) {
    const isReplaced = isPrivate || moved.some(({ name }) => name === entry);
    if (isReplaced && isCopy(join(home, entry))) rmSync(join(home, entry), { recursive: true });
  }
  for (const [at, { name, spec }] of moved.entries()) {
    const folder = folders[at] ?? '';
    if (spec.kind === 'local') symlinkSync(relative(home, folder), join(home, name), 'junction');
    else renameSync(folder, join(home, name));
  }
}
