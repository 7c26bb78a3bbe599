import { createHmac } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import type { Context } from 'aws-lambda';
import { expect, test } from 'vitest';
import { createHandler } from '../../../functions/webhook.js';
import { type BusEvent, updatesIn } from '../../../src/runner/triggers/events/index.js';
import { airbyte, fivetran, ingestion, openLineage, settings } from './payloads.js';

function endpoint() {
  const state = {
    nowMs: 0,
    published: [] as BusEvent[],
    logged: [] as unknown[],
    reads: 0,
    secrets: new Map([
      ['hooks/fivetran', 'f-key\n'],
      ['hooks/airbyte', 'a-key'],
      ['hooks/lineage', 'l-key'],
      ['hooks/other', 'o-key'],
    ]),
  };
  const other = {
    kind: 'airbyte',
    connection: 'c-42',
    secret: 'hooks/other',
    assets: ['piers'],
  } as const;
  const handler = createHandler({
    manifest: { ...settings, ingestion: [...ingestion, other] },
    bus: { publish: async (events) => void state.published.push(...events) },
    clock: { nowMs: () => state.nowMs, elapsedMs: () => 0, sleep: async () => undefined },
    log: (entry) => state.logged.push(entry),
    async readSecret(id) {
      state.reads++;
      return state.secrets.get(id) ?? Promise.reject(new Error(`no ${id}`));
    },
  });
  const post = async (
    path: string,
    body: string | Buffer,
    headers: Record<string, string> = {},
  ) => {
    const url = new URL(path, 'https://example.com');
    const request = {
      rawPath: url.pathname,
      queryStringParameters: Object.fromEntries(url.searchParams),
      headers,
      body: body.toString('base64'),
      isBase64Encoded: typeof body !== 'string',
    };
    return (await handler(request, {} as Context)).statusCode;
  };
  return { state, post };
}

const json = (body: object) => JSON.stringify(body, null, 1);
const signed = (body: string, key = 'f-key') => ({
  'x-fivetran-signature-256': createHmac('sha256', key).update(body).digest('hex').toUpperCase(),
});
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const LINEAGE = '/openlineage/api/v1/lineage';
const [sync, job, run] = [json(fivetran({ note: 'é' })), json(airbyte()), json(openLineage())];
const lineageAssets = ['snowflake://port/raw/piers', 's3://dock/tides'];

test.each([
  ['a signed sync', '/fivetran', sync, signed(sync), 200, ['ships']],
  ['the same in base64', '/fivetran', Buffer.from(sync), signed(sync), 200, ['ships']],
  ['a test event', '/fivetran', '{"event":"test"}', signed('{"event":"test"}'), 200, []],
  ['a changed body', '/fivetran', `${sync} `, signed(sync), 401, []],
  ["another rule's key", '/fivetran', sync, signed(sync, 'a-key'), 401, []],
  ['the key in place of a signature', '/fivetran?token=f-key', sync, bearer('f-key'), 401, []],
  ['a token in the address', '/airbyte?token=a-key', job, {}, 200, ['ships']],
  ['part of the token', '/airbyte?token=a-ke', job, {}, 401, []],
  ["another connection's token", '/airbyte?token=o-key', job, {}, 200, []],
  ['a bearer token', LINEAGE, run, bearer('l-key'), 200, lineageAssets],
  [
    'a zipped body',
    LINEAGE,
    gzipSync(run),
    { ...bearer('l-key'), 'content-encoding': 'gzip' },
    200,
    lineageAssets,
  ],
  ['no JSON', LINEAGE, '<xml/>', bearer('l-key'), 400, []],
  ['JSON of another shape', LINEAGE, 'null', bearer('l-key'), 200, []],
  ['an unknown path', '/stitch', job, bearer('a-key'), 404, []],
])('%s', async (_name, path, body, headers, status, assets) => {
  const { state, post } = endpoint();
  expect(await post(path, body, headers)).toBe(status);
  expect(
    state.published.flatMap((event) => updatesIn(settings, event)).map(({ asset }) => asset),
  ).toEqual(assets);
  expect(JSON.stringify(state.logged)).not.toMatch(/-key/);
});

test('a request with no proof reads no secret, and a rotated secret takes over in a minute', async () => {
  const { state, post } = endpoint();
  expect([await post(LINEAGE, run), state.reads]).toEqual([401, 0]);
  await post(LINEAGE, run, bearer('l-key'));
  state.secrets.set('hooks/lineage', 'new');
  expect([await post(LINEAGE, run, bearer('new')), state.reads]).toEqual([401, 1]);
  state.nowMs = 60_000;
  expect([
    await post(LINEAGE, run, bearer('new')),
    await post(LINEAGE, run, bearer('l-key')),
  ]).toEqual([200, 401]);
});

test('an empty secret admits nobody, and a missing one asks the sender to try again', async () => {
  const { state, post } = endpoint();
  state.secrets.set('hooks/fivetran', '').delete('hooks/lineage');
  expect(await post('/fivetran', sync, signed(sync, ''))).toBe(401);
  expect(await post(LINEAGE, run, bearer('l-key'))).toBe(503);
});
