import { existsSync, lstatSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.js';
import { findTargetPath, listSourcePaths, readProjectYaml } from '../../project/dbt/packages.js';
import type { Command } from '../context.js';
import { print } from '../output/print.js';

/** What no command can make again. */
const KEPT = ['.tidemark', '.git', 'dbt_project.yml', 'tidemark.yml'];

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export default ((context) => {
  const directory = realpathSync(context.directory);
  const yaml = readProjectYaml(directory, '.');
  const listed = yaml.get('clean-targets');
  const targets = listed.absent
    ? [findTargetPath(yaml)]
    : listed.oneOrMore().map((it) => it.text());
  const kept = [...KEPT, ...listSourcePaths(yaml)].map((path) => resolve(directory, path));
  const found = targets.flatMap((target) => {
    const written = resolve(directory, target);
    if (!existsSync(dirname(written))) return [];
    // A link is removed and not followed, but one on the way to it could lead anywhere.
    const path = join(realpathSync(dirname(written)), basename(written));
    const lost = kept.find((other) => isWithin(path, other) || isWithin(other, path));
    if (!isWithin(directory, path) || lost !== undefined) {
      const why = isWithin(directory, path)
        ? `would remove files of ${relative(directory, lost ?? '')}`
        : 'is outside the project';
      throw new InputError(`the clean target "${target}" ${why}`, {
        hint: 'take it out of clean-targets; nothing was removed',
        at: listed.at,
      });
    }
    return lstatSync(path, { throwIfNoEntry: false }) ? [{ target, path }] : [];
  });
  for (const { path } of found) rmSync(path, { recursive: true, force: true });
  const removed = found.map(({ target }) => target);
  print(context, { removed }, () => [
    removed.length > 0 ? `Removed ${removed.join(', ')}.` : 'Nothing to remove.',
  ]);
  return Promise.resolve(0);
}) satisfies Command;
