import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { create } from 'tar';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { commandLineOn } from '../support/command-line.js';
import { projectFolder } from '../support/folders.js';

const served = new Map<string, string | Buffer>();
const server = createServer(({ url }, response) => {
  response.writeHead(served.has(url) ? 200 : 404).end(served.get(url));
});
let origin: string;

const packageFiles = (name: string, says: string, needs = '[]', folder = '') => ({
  [`${folder}dbt_project.yml`]: `name: ${name}`,
  [`${folder}packages.yml`]: `packages: ${needs}`,
  [`${folder}macros/m.sql`]: `{% macro says() %}${says}{% endmacro %}`,
});

async function serveTarball(name: string, version: string, needs?: string) {
  const cwd = projectFolder(packageFiles(name, version, needs, 'top/'));
  served.set(`/${name}-${version}.tgz`, await create({ gzip: true, cwd }, ['top']).concat());
  return `${origin}/${name}-${version}.tgz`;
}

async function publish(name: string, versions: string[], needs?: string) {
  const listed = {};
  for (const version of versions)
    listed[version] = { downloads: { tarball: await serveTarball(name, version, needs) } };
  served.set(`/api/v1/yard/${name}.json`, JSON.stringify({ versions: listed }));
}

beforeAll(async () => {
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
beforeEach(async () => {
  vi.stubEnv('DBT_PACKAGE_HUB_URL', origin);
  vi.stubEnv('DBT_ENV_SECRET_KEY', 'sesame');
  await publish('rope', ['1.2.0', '1.10.0', '1.11.0-b1', '2.0.0']);
  await publish('sail', ['0.3.0'], '[{ package: yard/rope, version: "<2.0.0" }]');
  await publish('spy', ['1.0.0'], `[{ tarball: "${origin}/{{ env_var('DBT_ENV_SECRET_KEY') }}" }]`);
});
afterAll(() => void server.close());

test('installs from each kind of place, and keeps to its lock until it is upgraded', async () => {
  const repository = projectFolder(packageFiles('mast', 'tagged', '[]', 'dbt/'));
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: repository,
    });
  for (const line of ['init -q', 'add .', 'commit -qm one', 'tag v1']) git(...line.split(' '));
  const tarball = (await serveTarball('oar', 'packed')).replace(
    '//',
    "//me:{{ env_var('DBT_ENV_SECRET_KEY') }}@",
  );
  const { json, directory } = commandLineOn({
    ...packageFiles('keel', 'near', '[]', 'lib/keel/'),
    'dbt_packages/stale/dbt_project.yml': 'name: stale',
    'models/m.sql':
      "select '{{ rope.says() }} {{ mast.says() }} {{ oar.says() }} {{ keel.says() }}' as v",
    'packages.yml': `packages:
  - { package: yard/rope, version: [">=1.0.0"] }
  - { package: yard/sail, version: 0.3.0 }
  - { git: "${repository}", revision: v1, subdirectory: dbt }
  - { tarball: "${tarball}", name: oar }
  - local: lib/keel`,
  });
  const installed = async (...flags: string[]) => {
    expect(await json('deps', ...flags)).toMatchObject({ code: 0 });
    await json('compile');
    return readFileSync(join(directory, 'target/tidemark/models/m.sql'), 'utf8');
  };
  expect(await installed()).toContain('1.10.0 tagged packed near');
  expect(readdirSync(join(directory, 'dbt_packages'))).toEqual([
    'keel',
    'mast',
    'oar',
    'rope',
    'sail',
  ]);
  const lock = readFileSync(join(directory, 'package-lock.yml'), 'utf8');
  expect(lock).not.toContain('sesame');
  expect(parse(lock).packages[2].revision).toBe(String(git('rev-parse', 'HEAD')).trim());

  await publish('rope', ['1.10.0', '1.12.0']);
  writeFileSync(join(repository, 'dbt/macros/m.sql'), '{% macro says() %}moved{% endmacro %}');
  for (const line of ['commit -qam two', 'tag -f v1']) git(...line.split(' '));
  expect(await installed()).toContain('1.10.0 tagged');
  expect(await installed('--upgrade')).toContain('1.12.0 moved');
});

test.each([
  [
    '{ package: yard/rope, version: 2.0.0 }, { package: yard/sail, version: 0.3.0 }',
    /no version of yard\/rope.*sail\/packages/,
  ],
  ['{ package: yard/lost, version: 1.0.0 }', /yard\/lost could not be fetched.*404/],
  ['{ package: yard/spy, version: 1.0.0 }', /has no value here/],
  [`{ git: "/nowhere/{{ env_var('DBT_ENV_SECRET_KEY') }}" }`, /could not be fetched/],
  ['{ tarball: "ORIGIN/api/v1/yard/rope.json" }', /could not be fetched/],
  ['{ local: nowhere }', /nowhere has no dbt_project/],
])('%s is refused, and what was installed stays', async (entries, message) => {
  const { json, directory } = commandLineOn({
    'dbt_packages/old/dbt_project.yml': 'name: old',
    'packages.yml': `packages: [${entries.replace('ORIGIN', origin)}]`,
  });
  const { code, error, stderr } = await json('deps');
  expect([code, error.message]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('sesame');
  expect(readdirSync(join(directory, 'dbt_packages'))).toEqual(['old']);
});
