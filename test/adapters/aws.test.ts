// The real SDK clients, against a loopback server that gives the answers that emulators never do.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { eventBridgeBus } from '../../src/adapters/aws/eventbridge.js';
import { readSecret } from '../../src/adapters/aws/secrets.js';
import { snsNotifier } from '../../src/adapters/aws/sns.js';
import { stepFunctionsWorkflow } from '../../src/adapters/aws/stepfunctions.js';
import { emitAssetUpdate } from '../../src/emit-asset-update.js';

let answer: (body: string, action: string) => object | string;

const server = createServer(async (request, response) => {
  const reply = answer(await text(request), String(request.headers['x-amz-target']));
  response.statusCode = typeof reply === 'object' && '__type' in reply ? 400 : 200;
  response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
});

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('AWS_PROFILE', undefined);
  vi.stubEnv('AWS_REGION', 'eu-north-1');
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
});
afterAll(() => {
  vi.unstubAllEnvs();
  server.close();
});

/** Answers PutEvents, and gives the details of each request. */
function busThat(fails: (detail: { n?: number }, request: number) => string | false) {
  const requests: { n?: number }[][] = [];
  answer = (body) => {
    const { Entries } = JSON.parse(body) as { Entries: { Detail: string }[] };
    const details = Entries.map(({ Detail }) => JSON.parse(Detail) as { n?: number });
    requests.push(details);
    return {
      Entries: details.map((detail) => ({
        ErrorCode: fails(detail, requests.length) || undefined,
      })),
    };
  };
  return requests;
}

const publish = (count: number, padding = '') =>
  eventBridgeBus({ bus: 'b' }).publish(
    Array.from({ length: count }, (_, n) => ({
      source: 's',
      'detail-type': 't',
      detail: { n, padding },
    })),
  );

test('events go ten at a time, and only failed entries go again', async () => {
  const requests = busThat(
    ({ n }, request) => request === 1 && (n === 3 || n === 7) && 'ThrottlingException',
  );
  await publish(12);
  expect(requests.map((details) => details.map(({ n }) => n).join())).toEqual([
    '0,1,2,3,4,5,6,7,8,9',
    '3,7',
    '10,11',
  ]);
});

test('large events go in requests of under 1 MB', async () => {
  const requests = busThat(() => false);
  await publish(5, 'x'.repeat(250_000));
  expect(requests.map(({ length }) => length)).toEqual([3, 2]);
});

test.each([
  ['InternalFailure', 'TransientError', 5],
  ['NotAuthorizedForSourceException', 'Error', 1],
])('an entry that fails with %s throws %s after %i tries', async (code, name, tries) => {
  const requests = busThat(() => code);
  await expect(publish(1)).rejects.toMatchObject({ name, message: expect.stringContaining(code) });
  expect(requests).toHaveLength(tries);
});

test('emitAssetUpdate sends what the evaluator reads, and nothing that it would refuse', async () => {
  const requests = busThat(() => false);
  await expect(emitAssetUpdate({ bus: 'b', asset: 'ships', start: '2027-01-01' })).rejects.toThrow(
    /end is missing/,
  );
  const { id } = await emitAssetUpdate({
    bus: 'b',
    asset: 'ships',
    start: '2027-01-01',
    end: new Date('2027-01-02'),
  });
  expect(requests).toEqual([
    [{ asset: 'ships', id, start: '2027-01-01', end: '2027-01-02T00:00:00.000Z' }],
  ]);
});

const workflow = () =>
  stepFunctionsWorkflow({
    stateMachineArn: 'arn:aws:states:eu-north-1:210987654321:stateMachine:m',
  });

test('starting an execution again is no error, and other refusals are', async () => {
  answer = () => ({ __type: 'ExecutionAlreadyExists' });
  await expect(workflow().start('e', '{}')).resolves.toBeUndefined();
  answer = () => ({ __type: 'StateMachineDoesNotExist' });
  await expect(workflow().start('e', '{}')).rejects.toMatchObject({
    name: 'StateMachineDoesNotExist',
  });
});

test.each([
  [{ status: 'PENDING_REDRIVE' }, 'running'],
  [{ status: 'TIMED_OUT' }, 'failed'],
  [{ status: 'ABORTED' }, 'stopped'],
  [{ __type: 'ExecutionDoesNotExist' }, 'missing'],
])(
  'an execution with %j is %s, and a refused stop matters only while it runs',
  async (reply, status) => {
    answer = (body, action) =>
      action.endsWith('DescribeExecution') && body.includes(':execution:m:e"')
        ? reply
        : { __type: 'ValidationException' };
    expect(await workflow().status('e')).toBe(status);
    const stopped = await workflow()
      .stop('e', 'why')
      .then(
        () => true,
        () => false,
      );
    expect(stopped).toBe(status !== 'running');
  },
);

test('a subject is made one that SNS takes', async () => {
  let sent = new URLSearchParams();
  answer = (body) => {
    sent = new URLSearchParams(body);
    return '<PublishResponse><PublishResult/></PublishResponse>';
  };
  await snsNotifier({ topicArn: 'arn:aws:sns:eu-north-1:210987654321:t' }).send({
    subject: `blåbær\n${'x'.repeat(200)}`,
    text: '€'.repeat(100_000),
  });
  expect(sent.get('Subject')).toMatch(/^bl b r x{92}$/);
  expect(Buffer.byteLength(sent.get('Message') ?? '')).toBeLessThan(256 * 1024);
});

test('a missing secret is named', async () => {
  answer = () => ({ __type: 'ResourceNotFoundException' });
  await expect(readSecret('hooks/x')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('hooks/x'),
  });
});
