// What a new user does, in a folder outside the checkout, with the Node and npm that are on PATH.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { succeed } from './programs.js';

const scratch = mkdtempSync(join(tmpdir(), 'tidemark-install-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// `npm run` puts the checkout's programs on PATH, where they would hide a missing one.
const PATH = process.env.PATH?.split(':')
  .filter((folder) => !folder.includes('node_modules/.bin'))
  .join(':');
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(AWS_|npm_config_local_prefix|NODE_PATH)/.test(name),
    ),
  ),
  PATH,
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: join(scratch, 'none'),
  AWS_SHARED_CREDENTIALS_FILE: join(scratch, 'none'),
  CDK_HOME: join(scratch, 'cdk'),
  CDK_DISABLE_VERSION_CHECK: 'true',
};

/** Changes not yet committed are tested too, and the checkout's own `dist/` is left alone. */
async function copyWorkingTree(name: string): Promise<string> {
  const copy = join(scratch, name);
  const files = await succeed('git', [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(copy, file));
  return copy;
}

async function packed(): Promise<string> {
  const cwd = await copyWorkingTree('clone');
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  await succeed('npm', ['pack', '--pack-destination', scratch], { cwd, env });
  return join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? '');
}

async function gitUrl(): Promise<string> {
  const cwd = await copyWorkingTree('repository');
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Working tree']])
    await succeed('git', args, { cwd });
  return `git+${pathToFileURL(cwd).href}`;
}

const CONSUMER = `
import { App, Stack } from 'aws-cdk-lib';
import { defineModel, emitAssetUpdate } from 'tidemark';
import { Tidemark } from 'tidemark/cdk';

const { bus } = new Tidemark(new Stack(new App(), 'Data'), 'Models', { project: '.', environment: 'prod' });
const sent: Promise<{ id: string }> = emitAssetUpdate({ bus: bus.eventBusName, asset: 'visits' });
// @ts-expect-error An update needs an asset.
emitAssetUpdate({ bus: 'b' });
// @ts-expect-error A model is not a number.
defineModel(1);
`;

const INSTALLS = [
  { from: 'npm pack', source: packed, cwd: join(scratch, 'packed project') },
  { from: 'a git URL', source: gitUrl, cwd: join(scratch, 'cloned project') },
];

async function install({ source, cwd }) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  const options = ['--no-audit', '--no-fund', '--prefer-offline'];
  await succeed('npm', ['install', ...options, await source()], { cwd, env });
}

describe.each(INSTALLS)('installed from $from', ({ source, cwd }) => {
  beforeAll(() => install({ source, cwd }));
  const npx = (...args: string[]) => succeed('npx', ['--no', '--', ...args], { cwd, env });

  test('init gives a project that runs', async () => {
    await npx('tidemark', 'init');
    await npx('tidemark', 'run');
    const { runs } = JSON.parse(await npx('tidemark', 'emit', 'visits', '--json'));
    expect(runs).toMatchObject([{ pipeline: 'main', status: 'succeeded' }]);
    const { rows } = JSON.parse(
      await npx('tidemark', 'sql', 'select * from daily_visits order by 1', '--json'),
    );
    expect(rows).toEqual([
      ['2026-01-05', '2'],
      ['2026-01-06', '1'],
    ]);
  });

  test('its stack synthesizes on the placeholder settings', async () => {
    expect(await npx('cdk', 'synth', '-c', 'env=prod', '--no-notices', '--no-lookups')).toContain(
      'AWS::StepFunctions::StateMachine',
    );
  });

  test('the files that its settings point to are there', () => {
    const paths = readFileSync(join(cwd, 'tidemark.yml'), 'utf8').match(/node_modules\S+/g) ?? [];
    expect(paths.map((path) => existsSync(join(cwd, path)))).toEqual([true, true, true]);
  });

  test('the exports have types, and only the construct loads CDK', async () => {
    writeFileSync(join(cwd, 'consumer.mts'), CONSUMER);
    const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
    await succeed(
      'node',
      [resolve('node_modules/typescript/bin/tsc'), ...options, 'consumer.mts'],
      { cwd, env },
    );
    const script = `
      const loadsCdk = () => Object.keys(require.cache).some((file) => file.includes('aws-cdk-lib'));
      const light = require('tidemark');
      console.log(typeof light.defineModel, typeof light.emitAssetUpdate, loadsCdk());
      console.log(typeof require('tidemark/cdk').Tidemark, loadsCdk());`;
    expect(
      await succeed('node', ['--eval', script], { cwd, env: { ...env, FORCE_COLOR: '0' } }),
    ).toBe('function function false\nfunction true\n');
  });
});
