import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ASSUMPTIONS } from '../../../src/cli/commands/doctor/assumptions.js';
import { busRoute } from '../../../src/cli/commands/doctor/bus.js';
import type { DoctorCheck } from '../../../src/cli/commands/doctor/check.js';
import { outputDescription, OUTPUTS } from '../../../src/runner/ports/deployment.js';
import { eventPatterns } from '../../../src/runner/triggers/events/index.js';
import type { Fault } from '../../stand-in/faults.js';
import { newKeyPair, settingsFor, useStandIn, warehouseAt } from './account.js';
import { FROM_LANDINGS, LANDINGS, projectAt } from './project.js';

const standIn = useStandIn();
const MODELS = { 'models/catches.sql': `select id ${FROM_LANDINGS}` };
const refusal = (on: RegExp): Fault => ({
  kind: 'fail',
  on,
  code: '003001',
  message: 'no privilege',
});

async function doctor(files: Record<string, string> = {}, ...flags: string[]) {
  const { tidemark } = projectAt(standIn, 'marts', { ...MODELS, ...files });
  const { code, json } = await tidemark('doctor', '--hold', '0.05s', '--json', ...flags);
  const checks: DoctorCheck[] = json().checks;
  const unwell = checks.filter(({ status }) => status !== 'ok');
  return { code, checks, unwell: unwell.map(({ name, status }) => `${name} ${status}`) };
}

beforeEach(() => standIn.sql(LANDINGS));

test('a sound account passes, with its warnings, and is left with no scratch table', async () => {
  const { code, checks, unwell } = await doctor();
  expect([code, unwell]).toEqual([0, ['read-consistency warning', 'time-settings warning']]);
  expect(checks.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(ASSUMPTIONS)));
  expect([...standIn.tables.keys()].filter((name) => name.includes('DOCTOR'))).toEqual([]);
});

test('one run names everything that is missing, each with its fix', async () => {
  await standIn.sql('drop table raw.landings');
  standIn.faults.push(
    refusal(/CREATE TRANSIENT TABLE "ANALYTICS"."MARTS"/),
    refusal(/account_usage/),
  );
  const before = { ...standIn.defaults };
  Object.assign(standIn.defaults, {
    READ_CONSISTENCY_MODE: 'GLOBAL',
    TIMEZONE: 'Etc/UTC',
    QUOTED_IDENTIFIERS_IGNORE_CASE: 'true',
  });
  onTestFinished(() => void Object.assign(standIn.defaults, before));
  const { code, checks, unwell } = await doctor();
  expect([code, ...unwell]).toEqual([
    1,
    'sources failed',
    'session-settings warning',
    'usage-history warning',
    'schemas failed',
    'assumptions skipped',
  ]);
  expect(checks.find(({ name }) => name === 'schemas')).toMatchObject({
    detail: 'ANALYTICS.MARTS: no privilege',
    hint: expect.stringContaining('CREATE TABLE'),
  });
});

test('a refused sign-in is one failure, not many', async () => {
  const { code, unwell } = await doctor({ 'key.p8': newKeyPair().privateKey });
  expect([code, ...unwell]).toEqual([1, 'connection failed', 'warehouse skipped']);
});

test('the embedded warehouse has only its connection and sources checked', async () => {
  const { tidemark } = projectAt(standIn, 'marts', MODELS);
  const { code, stdout } = await tidemark('doctor', '--env', 'local');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^ok +connection .*\nfailed +sources .*LANDINGS.*1 ok, 0 warnings, 1 failed/s,
  );
  expect((await tidemark('doctor', '--hold', 'long')).code).toBe(2);
});

const reports = (status: string): Fault => ({
  kind: 'statuses',
  on: /EXECUTE/,
  statuses: [status],
});

test.each([
  ['fence-after-wait', reports('ABORTED'), 'failed'],
  ['outlives-session', reports('DISCONNECTED'), 'failed'],
  ['cancel-rolls-back', refusal(/SYSTEM\$WAIT/), 'failed'],
  ['lock-timeout', reports('ABORTED'), 'warning'],
  ['text-lengths', refusal(/^DESCRIBE/), 'warning'],
  ['change-token', [refusal(/last_change/), refusal(/last_change/)], 'warning'],
  ['facts-in-transaction', refusal(/^UPDATE.*IFF\(.*last_change/), 'failed'],
  ['rival-creates', refusal(/RIVAL/), 'warning'],
])('%s does not pass on an account that behaves otherwise', async (name, fault, status) => {
  await standIn.sql('create or replace table trial as select 0 as version');
  standIn.faults.push(...[fault].flat());
  const relation = { database: 'ANALYTICS', schema: 'PUBLIC', name: 'TRIAL' };
  const trial = {
    relation,
    warehouse: warehouseAt(standIn),
    table: '"ANALYTICS".public.trial',
    holdMs: 20,
  };
  expect((await ASSUMPTIONS[name](trial)).status).toBe(status);
});

test.each([
  { State: 'ENABLED', target: 'Evaluator', status: 'ok' },
  { State: 'DISABLED', target: 'Evaluator', status: 'failed' },
  { State: 'ENABLED', target: 'Other', status: 'failed' },
])(
  'a bus whose rule is $State and leads to $target is $status',
  async ({ State, target, status }) => {
    const settings = settingsFor({});
    const outputs = OUTPUTS.map(
      (name) =>
        `<member><OutputValue>${name}</OutputValue><Description>${outputDescription(settings, name)}</Description></member>`,
    );
    const EventPattern = JSON.stringify(eventPatterns(settings).environmentBus[0]);
    const replies: Record<string, string> = {
      'AWSEvents.ListRules': JSON.stringify({ Rules: [{ Name: 'own', State, EventPattern }] }),
      'AWSEvents.ListTargetsByRule': JSON.stringify({
        Targets: [{ Arn: `arn:aws:lambda:::function:${target}` }],
      }),
      undefined: `<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>`,
    };
    const server = createServer(({ headers }, response) =>
      response.end(replies[String(headers['x-amz-target'])]),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      server.close().closeAllConnections();
      vi.unstubAllEnvs();
    });
    vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    vi.stubEnv('AWS_PROFILE', undefined);
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
    const finding = await busRoute(settings, { account: '123456789012', region: 'eu-west-1' });
    expect(finding.status).toBe(status);
  },
);
