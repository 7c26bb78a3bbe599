import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { confirmFullRefresh } from '../../src/cli/output/confirm.js';
import plan from '../../src/cli/commands/plan/index.js';
import { runProgram } from '../../src/cli/program.js';
import status from '../../src/cli/commands/status/index.js';
import { projectFolder, writeFiles } from '../support/folders.js';
import { BIKES, bikes, captured } from './bikes.js';

const PROD = `environments:
  other: {}
  prod:
    aws: { account: '123456789012', region: eu-west-1 }
    snowflake: { account: bikes, user: T, role: R, warehouse: W, database: D, schema: S }
`;

function commandsIn(files) {
  const directory = projectFolder(files);
  const tidemark = async (...words: string[]) => {
    const { code, stdout, stderr } = await captured(() =>
      runProgram([...words, '--project', directory, '--json']),
    );
    return { code, stderr, ...JSON.parse(stdout) };
  };
  return { directory, tidemark };
}

test('plan --changed tells edits from layout, and says which tables keep old rows', async () => {
  const project = await bikes();
  await project.run();
  const changes = async () =>
    (await project.json(plan, { changed: true })).changes.map(
      ({ name, change, rebuild }) => `${name} ${change}${rebuild ? ' rebuild' : ''}`,
    );
  project.write({
    'models/rides.sql': `${BIKES['models/rides.sql']}\n  -- minutes are never zero`,
  });
  expect(await changes()).toEqual([]);

  project.write({
    'models/leaderboard.sql': BIKES['models/leaderboard.sql'].replace('table', 'view'),
  });
  expect(await changes()).toEqual(['leaderboard modified']);

  project.write({
    'models/rides.sql': BIKES['models/rides.sql'].replace('100', '60'),
    'models/added.sql': 'select 1 as one',
  });
  const below = ['station_days downstream'];
  expect(await changes()).toEqual([
    'added new',
    'rides modified rebuild',
    ...below,
    'leaderboard modified',
  ]);
  await project.run();
  expect(await changes()).toEqual(['rides earlier rebuild', ...below, 'leaderboard downstream']);
  expect((await project.text(status, { select: ['rides'] })).stdout).toContain('other SQL built');
  expect((await project.text(plan, { changed: true })).stdout).toContain(
    '--apply rebuilds, from only what the inputs hold now: rides.',
  );
  await project.run({ select: 'rides', fullRefresh: true });
  expect(await changes()).toEqual([]);
});

test('a pull request builds only what it touched, in its own schema, whatever its models are named', async () => {
  const fares = (times) =>
    `MODEL (name money.fares, kind FULL); SELECT amount * ${times} AS amount FROM money.tariff`;
  const { directory, tidemark } = commandsIn({
    'tidemark.yml': "pipelines: { after: { select: aside, when: 'model:money.fares' } }",
    'tests/positive.sql':
      "select * from {{ ref('total') }}, {{ ref('aside') }} where total < seven",
    'models/tariff.sql': 'MODEL (name money.tariff, kind FULL); SELECT 3 AS amount',
    'models/fares.sql': fares(1),
    'models/aside.sql': "{{ config(materialized='table') }} select 7 as seven",
    'models/total.sql':
      "{{ config(materialized='table') }} select amount + seven as total from {{ ref('fares') }}, {{ ref('aside') }}",
  });
  expect((await tidemark('run')).code).toBe(0);
  const review = ['run', '--select', 'state:modified+', '--schema', 'pr_7', '--defer', 'local'];
  expect(await tidemark(...review)).toMatchObject({ code: 0, runs: [] });

  writeFiles(directory, { 'models/fares.sql': fares(10) });
  const listed = async (...words) => (await tidemark(...words)).models.map(({ name }) => name);
  expect(await listed('status', '--select', 'state:modified')).toEqual(['money.fares']);
  expect(await listed('advise', '--select', 'state:modified')).toEqual(['money.fares']);
  expect((await tidemark('compile', '--exclude', 'state:modified')).files).toHaveLength(4);
  const { runs } = await tidemark(...review);
  expect(await tidemark('verify', ...review.slice(1))).toMatchObject({
    models: [{ status: 'same' }, { status: 'same' }],
  });
  expect((await tidemark('test', ...review.slice(1))).tests).toMatchObject([{ status: 'passed' }]);
  expect(runs.map(({ models }) => models.map(({ name, status }) => `${name} ${status}`))).toEqual([
    ['money.fares succeeded', 'total succeeded'],
  ]);
  const all = 'select * from pr_7.total, pr_7_money.fares, public.total as t, money.fares as f';
  expect((await tidemark('sql', all)).rows).toEqual([['37', '30', '10', '3']]);
  expect((await tidemark('sql', 'select * from pr_7.aside')).code).toBe(1);
  expect((await tidemark('plan', '--changed')).changes[0]).toMatchObject({
    name: 'money.fares',
    change: 'modified',
  });
});

test.each([
  ['run --defer local', 'would be built in'],
  ['run --schema pr --defer prod', 'in another warehouse'],
  ['run --schema pr --defer other', 'in another warehouse'],
  ['run --schema pr --defer prdo', 'prdo'],
  ['run --schema pr --defer local --pipeline trips', "use up a pipeline's updates"],
  ['run --env prod --defer prod', 'cannot change what a deployed environment reads'],
  ['run --env prod --schema pr', 'cannot change a deployed environment'],
  ['run --schema ../pr', 'not a plain name'],
  ['run --schema PUBLIC', 'builds in anyway'],
  ['run --schema tidemark', 'holds the receipts'],
  ['run --pipeline trips --exclude rides', 'cannot be narrowed'],
  ['plan --restate-model rides --start 2031-05-05 --end 2031-05-04', 'to --end 2031-05-04'],
  ['plan --changed --select rides', 'plans no run'],
  ['run --env prod --full-refresh', 'no terminal to ask on'],
  ['plan --env prod --full-refresh --auto-apply', 'no terminal to ask on'],
])('refuses %s', async (line, message) => {
  const { tidemark } = commandsIn({ ...BIKES, 'tidemark.yml': BIKES['tidemark.yml'] + PROD });
  expect(await tidemark(...line.split(' '))).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(message) },
  });
});

test.each([
  ['y\r', true],
  ['YES\r', true],
  ['\r', false],
  ['yep\r', false],
  ['\u0003', false],
  ['\u0004', false],
])('answering %j to a full refresh gives %s', async (typed, agrees) => {
  const [input, output] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true }));
  const answer = confirmFullRefresh(
    { environment: { name: 'prod', aws: {} } },
    [{ name: 'rides' }],
    { input, output },
  );
  input.write(typed);
  expect(await answer).toBe(agrees);
  expect(String(output.read())).toContain('1 model in "prod" from nothing: rides.');
});

test('only compile prints every warning of a large project', async () => {
  const models = Array.from({ length: 25 }, (_, n) => [
    `models/m${n}.sql`,
    `{{ config(odd_${n}=1) }} select 1 as n`,
  ]);
  const { tidemark } = commandsIn(Object.fromEntries(models));
  const warnings = async (command) => (await tidemark(command)).stderr.match(/^warning: .*/gm);
  expect(await warnings('compile')).toHaveLength(25);
  expect((await warnings('status')).slice(20)).toEqual([
    'warning: and 5 more, which tidemark compile lists',
  ]);
});
