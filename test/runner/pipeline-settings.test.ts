import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createHandler as createRelay } from '../../functions/slack.js';
import { readSettings } from '../../src/project/settings/index.js';
import { listAlertRoutes } from '../../src/runner/alerts/routes.js';
import { findFailedLoads } from '../../src/runner/triggers/events/index.js';
import { projectFolder } from '../support/folders.js';
import { modelIn, world } from '../support/world.js';

const SOURCES = { 'models/sources.yml': 'sources: [{ name: raw, tables: [{ name: sales }] }]' };
const SALES = `create schema raw; create table raw.sales (id integer, region text, amount text);
  insert into raw.sales values (1, 'eu', '10'), (2, 'us', '20'), (3, 'eu', '30')`;
const FROM_SALES = "from {{ source('raw', 'sales') }}";

/** Stands for Slack. It answers 404 on `/gone`. */
async function slack() {
  const posts: { path: string; text: string }[] = [];
  const server = createServer((request, response) => {
    void request.toArray().then((chunks) => {
      posts.push({ path: request.url, text: JSON.parse(chunks.join('')).text });
      response.writeHead(request.url.startsWith('/gone') ? 404 : 200).end();
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void (server.close().closeAllConnections(), vi.unstubAllEnvs()));
  return { posts, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('a failed run is retried after its delay, and only the last failure or a failed load alerts', async () => {
  const { posts, url } = await slack();
  vi.stubEnv('TIDEMARK_SECRET_HOOKS_SALES', `${url}/hush`);
  const project = await world({
    ...SOURCES,
    'models/regions.sql': `{{ config(materialized='table') }} select distinct region ${FROM_SALES}`,
    'models/total.sql': `{{ config(materialized='table') }} select sum(amount::int) as n ${FROM_SALES}`,
    'tidemark.yml': `pipelines:
  sums: { select: '*', when: sales, retries: 2, retry_delay: 10m, alerts: { slack: hooks/sales } }`,
  });
  await project.sql(`${SALES}; insert into raw.sales values (4, 'eu', '<!channel>')`);
  const tickAt = (time: string) => (project.at(`2031-05-20T${time}Z`), project.tick());
  expect(await project.emit('sales')).toMatchObject([{ status: 'failed' }]);
  expect(await tickAt('12:09')).toEqual([]);
  expect(await tickAt('12:10')).toMatchObject([{ status: 'failed', models: [{ name: 'total' }] }]);
  expect(posts).toEqual([]);
  expect(await tickAt('12:20')).toMatchObject([{ status: 'failed' }]);
  expect(await tickAt('14:00')).toEqual([]);
  expect(posts).toEqual([{ path: '/hush', text: expect.stringContaining('&lt;!channel&gt;') }]);

  // The next update has tries of its own, and a retry that succeeds uses it up.
  await project.emit('sales');
  await project.sql('delete from raw.sales where id = 4');
  expect(await tickAt('14:10')).toMatchObject([{ status: 'succeeded' }]);
  expect(await tickAt('15:00')).toEqual([]);

  for (const status of ['failed', 'failed', 'cancelled'])
    expect(await project.emit('sales', { id: 'load-7', status })).toEqual([]);
  expect(posts.slice(1)).toEqual([
    { path: '/hush', text: expect.stringContaining('load load-7 of sales failed') },
  ]);
  expect(JSON.stringify([project.logged, await project.compile()])).not.toContain('hush');
});

test("a run's vars reach models that were compiled without them, and cost no stored row", async () => {
  const project = await world({
    ...SOURCES,
    'models/by_region.sql': `{{ config(materialized='incremental', unique_key='id') }}
select id, amount ${FROM_SALES} where region = '{{ var("region", "eu") }}'`,
    'models/flagged.sql': `{{ config(materialized='incremental', unique_key='id') }}
select id ${FROM_SALES} {% if var('region', none) %} where region = '{{ var("region") }}' {% endif %}`,
    'models/label.sql': `{{ config(materialized='table') }} select '{{ var("region", "eu") }}' as r`,
    'models/shaped.sql': `{{ config(materialized=var('shape', 'view')) }}
select 1 as n from {{ ref(var('parent', 'label')) }}`,
    'models/named.sql': 'select 1 as n',
    'models/off.sql': "{{ config(enabled=var('on', false)) }} select 1 as n",
    'dbt_project.yml': `name: p\nmodels: { p: { named: { +alias: "{{ var('alias', 'named') }}" } } }`,
    'tidemark.yml': "history: mirror\npipelines: { us: { select: '*', vars: { region: us } } }",
  });
  await project.sql(SALES);
  const home = await project.home();
  const ids = (table: string) => project.sql(`select id from ${table} order by 1`);
  await home.start({ select: '*' });
  const [run] = await home.start({ pipeline: 'us' });
  expect(run.status).toBe('succeeded');
  expect(await project.sql('select r from label')).toEqual(['us']);
  expect([await ids('by_region'), await ids('flagged')]).toEqual([
    ['1', '2', '3'],
    ['1', '2', '3'],
  ]);
  expect(modelIn(run, 'by_region').doubts.map(({ why }) => why)).not.toContain('redefined');
  await home.start({ select: 'by_region' });
  expect(await ids('by_region')).toEqual(['1', '2', '3']);
  await home.start({ pipeline: 'us', vars: { region: 'asia' } });
  expect(await project.sql('select r from label')).toEqual(['asia']);

  for (const [vars, message] of [
    [{ shape: 'table' }, 'the var shape decides the config of shaped'],
    [{ parent: 'named' }, 'the var parent decides which tables shaped reads'],
    [{ alias: 'other' }, "the var alias decides the project's settings or names"],
    [{ on: true }, "the var on decides the project's settings or names"],
  ] as const)
    await expect(home.start({ select: '*', vars })).rejects.toThrow(message);
  project.write({ 'tidemark.yml': "pipelines:\n  p: { select: '*', vars: { shape: table } }" });
  await expect(project.compile()).rejects.toThrow('tidemark.yml:2: pipeline "p": the var shape');
});

test('one pipeline only tests, and another rebuilds on its own warehouse', async () => {
  const project = await world({
    ...SOURCES,
    'models/copy.sql': `{{ config(materialized='incremental', unique_key='id') }} select * ${FROM_SALES}`,
    'models/child.sql': "select id from {{ ref('copy') }}",
    'models/tests.yml': `models:
  - { name: copy, columns: [{ name: id, tests: [unique] }, { name: region, tests: [not_null] }] }
  - { name: child, columns: [{ name: id, tests: [not_null] }] }`,
    'tidemark.yml': `pipelines:
  checks: { select: '*', tests_only: true }
  weekly: { select: copy, full_refresh: true, warehouse: BIG }`,
  });
  await project.sql(SALES);
  await project.run();
  await project.sql('insert into copy values (1, null, null); delete from raw.sales where id = 3');
  const checked = await project.run({ pipeline: 'checks' });
  expect(checked).toMatchObject({ kind: 'test', status: 'failed' });
  expect(checked.models.flatMap(({ errors }) => errors.map(({ message }) => message))).toEqual([
    expect.stringMatching(/unique_copy_id.*not_null_copy_region/s),
  ]);
  expect(await project.sql('select count(*) from copy')).toEqual(['4']);

  const opened = vi.spyOn(project.warehouse, 'open');
  await project.run({ pipeline: 'weekly' });
  expect(new Set(opened.mock.calls.map(([{ warehouse }]) => warehouse))).toEqual(new Set(['BIG']));
  expect(await project.sql('select id from copy order by 1')).toEqual(['1', '2']);
  expect((await project.run({ pipeline: 'checks' })).status).toBe('succeeded');
});

test('a backfill by condition redoes those rows alone, and children follow', async () => {
  const project = await world({
    ...SOURCES,
    'models/keyed.sql': `{{ config(materialized='incremental', unique_key='id', history='own') }}
select * ${FROM_SALES} {% if is_incremental() %} where false {% endif %}`,
    'models/log.sql': `{{ config(materialized='incremental') }}
select * ${FROM_SALES} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}`,
    'models/child.sql': `{{ config(materialized='incremental', unique_key='id') }}
select * from {{ ref('log') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}`,
    'models/plain.sql': 'select 1 as one',
  });
  await project.sql(`${SALES}, (4, 'eu', '40'), (5, 'us', '50')`);
  await project.run();
  await project.sql(`update raw.sales set amount = amount || '1';
    delete from raw.sales where id in (3, 5); update raw.sales set region = 'us' where id = 4`);
  const home = await project.home();
  const [run] = await home.start({ select: 'keyed log', where: "region = 'eu' -- theirs" });
  expect(run).toMatchObject({ kind: 'backfill', status: 'succeeded' });
  const rows = (table: string) => project.sql(`select * from ${table} order by 1`);
  expect(await rows('keyed')).toEqual(['1|eu|101', '2|us|20', '4|us|401', '5|us|50']);
  expect(await rows('log')).toEqual(['1|eu|101', '2|us|20', '5|us|50']);
  expect(await rows('child')).toEqual(await rows('log'));

  for (const [input, message] of [
    [{ select: 'log', where: 'true); drop table log' }, 'has a semicolon'],
    [{ select: 'log', where: 'true) or (true' }, 'brackets that do not match'],
    [{ select: 'log', where: 'true', fullRefresh: true }, 'where goes with select'],
    [{ select: 'plain', where: 'true' }, 'plain is built whole'],
  ] as const)
    await expect(home.start(input)).rejects.toThrow(message);
});

const settingsIn = (yaml: string) => readSettings(projectFolder({ 'tidemark.yml': yaml })).settings;

test.each([
  ['alerts: { slack: "https://hooks.slack.com/services/T0/hush" }', 'must name a secret'],
  ['alerts: { slack: [hooks.slack.com/services/T0/hush] }', 'must name a secret'],
  ['alerts: { slack: { url: "https://hooks.slack.com/hush" } }', 'must name a secret'],
  ['alerts: "https://hooks.slack.com/services/T0/hush"', 'pipelines.p.alerts cannot be'],
  ['tests_only: true, full_refresh: true', 'full_refresh cannot go with tests_only'],
  ['retries: -1', 'retries cannot be -1'],
])('%s is refused, and no address is repeated', (setting, message) => {
  const read = () => settingsIn(`pipelines: { p: { select: a, ${setting} } }`);
  expect(read).toThrow(message);
  expect(read).not.toThrow('hush');
});

test("the relay posts each topic's messages to its own webhooks, and names no address", async () => {
  const { posts, url } = await slack();
  const manifest = settingsIn(`environments: { local: { alerts: { slack: all } } }
pipelines: { p: { select: a, alerts: { slack: [all, gone, own] } } }`);
  const logged = [];
  const relay = createRelay({
    manifest,
    log: (entry) => void logged.push(entry),
    readSecret: (id) => Promise.resolve(`${url}/${id}-hush\n`),
  });
  const publish = (topic: string, Message: string) =>
    relay({ Records: [{ Sns: { TopicArn: `arn:aws:sns:r:1:${topic}`, Message } }] }, {});
  await publish('shared', JSON.stringify({ AlarmDescription: 'It is late.' }));
  expect(posts).toEqual([{ path: '/all-hush', text: '*Tidemark*\n```It is late.```' }]);
  await expect(publish(listAlertRoutes(manifest)[0].topicName, 'x')).rejects.toThrow(
    'the Slack webhook in the secret gone answered 404',
  );
  expect(posts.map(({ path }) => path).sort()).toEqual(['/all-hush', '/gone-hush', '/own-hush']);
  expect(JSON.stringify(logged)).not.toContain('hush');
});

const aws = (source: string, type: string, detail: object, resources: string[] = []) => ({
  id: 'e1',
  source: `aws.${source}`,
  'detail-type': type,
  detail,
  resources,
});
const glue = (state: string, jobName = 'j') =>
  aws('glue', 'Glue Job State Change', { jobName, state, jobRunId: 'r' });

test.each([
  ['glue, job: j', glue('TIMEOUT'), 'glue:r'],
  ['glue, job: j', glue('STOPPED'), undefined],
  ['glue, job: j', glue('FAILED', 'other'), undefined],
  [
    'appflow, flow: f',
    aws('appflow', 'AppFlow End Flow Run Report', { 'flow-name': 'f', status: 'Execution Failed' }),
    'appflow:e1',
  ],
  [
    'dms, task: t',
    aws('dms', 'DMS Replication Task State Change', { eventType: 'REPLICATION_TASK_FAILED' }, [
      'arn:t',
    ]),
    'dms:e1',
  ],
  [
    'step_functions, state_machine: m',
    aws('states', 'Step Functions Execution Status Change', {
      stateMachineArn: 'arn:m',
      status: 'FAILED',
      executionArn: 'x',
    }),
    'step_functions:x',
  ],
  [
    'fivetran, connector: c, secret: s',
    { event: 'sync_end', connector_id: 'c', sync_id: '5', data: { status: 'FAILURE_WITH_TASK' } },
    'fivetran:5',
  ],
  [
    'airbyte, connection: c, secret: s',
    { data: { connection: { name: 'c' }, success: false, jobId: 9 } },
    'airbyte:9',
  ],
  [
    'openlineage, secret: s',
    { eventType: 'FAIL', run: { runId: 'u' }, outputs: [{ namespace: 'n', name: 'a' }] },
    'openlineage:u',
  ],
])('a rule of kind %s knows a failed load (%#)', (rule, event, id) => {
  const settings = settingsIn(`ingestion: [{ kind: ${rule}, assets: a }]`);
  expect(findFailedLoads(settings, event)).toEqual(id ? [{ asset: 'a', id }] : []);
});
