import { describe, expect, test } from 'vitest';
import type { IngestionRule } from '../../../src/manifest/settings.js';
import {
  assetUpdatedEvent,
  eventPatterns,
  matchesPattern,
  runFinishedEvent,
  updatesIn,
} from '../../../src/runner/triggers/events/index.js';
import { refusal } from '../../project/settings/project.js';
import {
  airbyte,
  appflow,
  dms,
  fivetran,
  glue,
  openLineage,
  s3,
  settings,
  stepFunctions,
} from './payloads.js';

const ours = (detail: unknown) => ({
  id: 'envelope-1',
  source: 'crane',
  'detail-type': 'Asset Updated',
  detail,
});
const ids = (event: unknown) => updatesIn(settings, event).map(({ id }) => id);
const routed = (bus: 'environmentBus' | 'defaultBus', event: unknown, rules = settings) =>
  eventPatterns(rules)[bus].some((pattern) => matchesPattern(pattern, event));

describe('our own event', () => {
  test('is read back as it was built, with a canonical asset', () => {
    const range = { startMs: Date.UTC(2027, 1, 1), endMs: Date.UTC(2027, 1, 2) };
    const id = `it's "$$" \\ <b>`;
    const event = {
      ...assetUpdatedEvent({ asset: 'snowflake://A/B/C', id, range }),
      time: '2027-02-03T00:00:00Z',
    };
    expect(updatesIn(settings, event)).toEqual([
      { asset: 'snowflake://a/b/c', id, range, atMs: Date.UTC(2027, 1, 3) },
    ]);
  });

  test.each([
    [{ asset: 'a' }, ['envelope-1']],
    [{ asset: 'a', id: null, start: null, end: null, status: null }, ['envelope-1']],
    [{ asset: 'a', id: 12, status: 'SUCCEEDED' }, ['12']],
    [{ asset: 'a', id: 'x', status: 'failed' }, []],
  ])('%j has the load ids %j', (detail, expected) => {
    expect(ids(ours(detail))).toEqual(expected);
  });

  test('long ids stay short and distinct', () => {
    const [first, second] = ['1', '2'].flatMap((end) =>
      ids(ours({ asset: 'a', id: 'x'.repeat(5000) + end })),
    );
    expect(first?.length).toBeLessThanOrEqual(128);
    expect(first).not.toBe(second);
  });

  test.each([
    [null, /no detail-type/],
    [{ DetailType: 'Asset Updated' }, /no detail-type/],
    [ours('{"asset": "a"}'), /detail cannot be/],
    [ours({ id: 'x' }), /detail.asset is missing/],
    [ours({ asset: 'a'.repeat(256) }), /255 characters/],
    [ours({ asset: 'a', id: {} }), /detail.id cannot be/],
    [ours({ asset: 'a', id: 2 ** 60 }), /detail.id cannot be/],
    [ours({ asset: 'a', status: 'succeded' }), /did you mean "succeeded"/],
    [ours({ asset: 'a', start: '2027-02-01' }), /detail.end is missing/],
    [
      ours({ asset: 'a', start: '2027-02-30', end: '2027-03-05' }),
      /detail.start cannot be "2027-02-30"/,
    ],
    [ours({ asset: 'a', start: '2027-02-01', end: '2027-02-01' }), /must come after/],
    [ours({ asset: 'a', note: 'é'.repeat(140_000) }), /limit is 262144/],
  ])('refusal %#', (event, said) => {
    expect(refusal(() => updatesIn(settings, event))).toMatch(said);
  });

  test('is taken from the environment bus alone, and Run Finished from neither', () => {
    expect([routed('environmentBus', ours({})), routed('defaultBus', ours({}))]).toEqual([
      true,
      false,
    ]);
    expect(routed('environmentBus', runFinishedEvent({}))).toBe(false);
  });
});

describe("other services' events", () => {
  test.each([
    [glue(), 'glue:jr_9'],
    [glue({ jobRunId: undefined }), 'glue:envelope-1'],
    [s3(), 's3:dock/ships/day=3/_DONE@00A1'],
    [
      s3({ key: 'ships/day%3D3/.a/_DONE', sequencer: '00A2' }),
      's3:dock/ships/day%3D3/.a/_DONE@00A2',
    ],
    [appflow(), 'appflow:x-9'],
    [dms(), 'dms:envelope-1'],
    [
      stepFunctions(),
      'step_functions:arn:aws:states:eu-north-1:210987654321:execution:load-ships:e9',
    ],
  ])('success %# passes its rule and is load $1', (event, id) => {
    expect(updatesIn(settings, event)).toEqual([
      { asset: 'ships', id, atMs: Date.parse(event.time) },
    ]);
    expect(routed('defaultBus', event)).toBe(true);
  });

  test.each([
    [fivetran(), { ships: 'fivetran:salty_anchor:s-9' }],
    [airbyte(), { ships: 'airbyte:c-41:9' }],
    [
      openLineage(),
      { 'snowflake://port/raw/piers': 'openlineage:r-9', 's3://dock/tides': 'openlineage:r-9' },
    ],
  ])('webhook body %# updates %j', (body, expected) => {
    expect(
      Object.fromEntries(updatesIn(settings, body).map(({ asset, id }) => [asset, id])),
    ).toEqual(expected);
  });

  test.each([
    glue({ state: 'TIMEOUT' }),
    glue({ jobName: 'load-ships-test' }),
    { ...glue(), source: 'not.glue' },
    { ...glue(), detail: null },
    s3({ key: 'ships/day=3/part-0' }),
    s3({ key: 'ships/100%/_DONE' }),
    s3({}, 'other'),
    appflow({ status: 'Execution Failed' }),
    appflow({ 'num-of-record-failures': '2' }),
    dms({ detailMessage: 'Stop Reason FATAL_ERROR' }),
    dms({}, 'arn:aws:dms:eu-north-1:210987654321:task:XQ7SHIPS'),
    stepFunctions({ status: 'ABORTED' }),
    fivetran({ data: { status: 'FAILURE_WITH_TASK' } }),
    fivetran({ data: undefined }),
    fivetran({ event: 'sync_start' }),
    airbyte({ success: 'true' }),
    airbyte({ connection: { id: 'c-42' } }),
    openLineage({ eventType: 'FAIL' }),
    openLineage({ outputs: undefined }),
  ])('non-success %# updates nothing', (event) => {
    expect(ids(event)).toEqual([]);
  });

  test("another environment's resources do not pass the rules", () => {
    const others = [
      glue({ jobName: 'x' }),
      s3({}, 'x'),
      appflow({ 'flow-name': 'x' }),
      dms({}, 'x'),
      stepFunctions({ stateMachineArn: 'x' }),
    ];
    expect(others.filter((event) => routed('defaultBus', event))).toEqual([]);
  });

  test.each([
    ['**/_DONE', '_DONE'],
    ['a b/*', 'a+b/c'],
    ['ships/**', 'ships/a/b'],
    ['*.{ok,done}', 'x.done'],
    ['ships/_DONE', 'ships/_DONE'],
  ])('the rule for the glob %s lets %s through', (key, object) => {
    const rules = {
      ...settings,
      ingestion: [{ kind: 's3', bucket: 'dock', key, assets: ['a'] } as const],
    };
    expect(updatesIn(rules, s3({ key: object }))).toHaveLength(1);
    expect(routed('defaultBus', s3({ key: object }), rules)).toBe(true);
  });

  test("many jobs share few patterns, each within EventBridge's size", () => {
    const jobs = Array.from({ length: 300 }, (_, n) => `load-the-table-number-${n}`);
    const rules = {
      ...settings,
      ingestion: jobs.map((job): IngestionRule => ({ kind: 'glue', job, assets: ['a'] })),
    };
    const sizes = eventPatterns(rules).defaultBus.map((pattern) => JSON.stringify(pattern).length);
    expect(sizes.length).toBeLessThan(7);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(2048);
    expect(jobs.filter((jobName) => !routed('defaultBus', glue({ jobName }), rules))).toEqual([]);
  });
});
