import { type InstallOptions, installPackages } from '../../project/deps/install.js';
import type { Command } from '../context.js';
import { counted, print, table } from '../output/print.js';

export default (async (context, _args, options) => {
  const pinned = await installPackages(context.directory, options);
  const packages = pinned.map(({ name, version, revision, local }) => ({
    name: String(name),
    version: [version, revision, local].find((it) => typeof it === 'string') ?? null,
  }));
  print(context, { packages }, () => [
    ...table(packages.map(({ name, version }) => [name, version ?? ''])),
    `${options.lock ? 'Locked' : 'Installed'} ${counted(packages.length, 'package')}.`,
  ]);
  return 0;
}) satisfies Command<InstallOptions>;
