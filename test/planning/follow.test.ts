import { describe, expect, test } from 'vitest';
import { hasWork, planFollowing } from '../../src/planning/follow.js';
import { compileModels } from './models.js';

let project;
const modelNamed = async (name) => (project ??= await compileModels()).model(name);

const CALM = {
  nowMs: 1000,
  isAffordable: true,
  isAdopted: false,
  isRedefined: false,
  isTableReplaced: false,
  becomesMirror: false,
  removesHeld: false,
  unpinned: [],
};
const LARGE = { isAffordable: false };
const EDITED = { isRedefined: true };
const ADOPTED = { isAdopted: true };
const RESTORED = { isTableReplaced: true };
const MOVED = { unpinned: [{ startMs: 10, endMs: 20 }] };

const ROWS = { changes: [{ kind: 'rows', rows: { feed: 'shadow', table: 'SHADOW' } }] };
const UNPROVED = { ...ROWS, isReachSound: false };
const CURSOR = { changes: [{ kind: 'rows', rows: { feed: 'load-time' } }], isPartlySeen: true };
const unknown = (why, cause = 'routine') => ({ changes: [{ kind: 'unknown', why, cause }] });
const NO_FEED = unknown('no-feed');
const NO_POSITION = unknown('no-position');
const REFRESHED = unknown('expired', 'requested');
const WHOLE = { ...NO_FEED, isHorizonKnown: true };
const PRUNED = { ...WHOLE, position: { feed: { kind: 'none' }, horizonMs: 15 } };

async function plan(name, { source = 'feeds', ...facts }, around = {}) {
  const model = await modelNamed(name);
  const input = {
    index: model.traits.inputs.findIndex((it) => it.name === `source:keeper.${source}`),
    relation: { database: 'DEV', schema: 'KEEPER', name: source.toUpperCase() },
    columns: [],
    changes: [],
    position: { feed: { kind: 'shadow' } },
    named: [],
    isPartlySeen: false,
    isHorizonKnown: false,
    isReachSound: true,
    ...facts,
  };
  return planFollowing(model, [input], { ...CALM, ...around });
}

/** `read` traces changed rows, `all:MODE` compares the whole table, and `?WHY` is a doubt. */
const inWords = ({ plan: { reads, ranges, everywhere }, doubts }) =>
  [
    ...reads.map(() => 'read'),
    ...ranges.flatMap(({ mode, ranges }) =>
      ranges.map((it) => `${it.startMs}-${it.endMs}:${mode}`),
    ),
    ...(everywhere ? [`all:${everywhere.mode}`] : []),
    ...doubts.map(({ why }) => `?${why}`),
  ].join(' ');

describe('changes of an input', () => {
  // prettier-ignore
  test.each([
    ['merge',    'changed rows',                ROWS,        {},      'read'],
    ['merge',    'changed rows, over budget',   ROWS,        LARGE,   'read'],
    ['merge',    'untraceable rows',            UNPROVED,    {},      'read'],
    ['merge',    'the same, over budget',       UNPROVED,    LARGE,   'read ?over-budget'],
    ['by_keys',  'the same, over budget',       UNPROVED,    LARGE,   'read'],
    ['merge',    'a cursor',                    CURSOR,      {},      'read ?no-feed'],
    ['mirror',   'a cursor',                    CURSOR,      {},      'read all:full'],
    ['mirror',   'a cursor, over budget',       CURSOR,      LARGE,   'read ?no-feed'],
    ['merge',    'no feed',                     NO_FEED,     {},      'all:update'],
    ['merge',    'no feed of a joined input',   { ...NO_FEED, source: 'pens' }, {}, 'all:gain'],
    ['mirror',   'no feed',                     NO_FEED,     {},      'all:full'],
    ['mirror',   'no feed, over budget',        NO_FEED,     LARGE,   '?no-feed'],
    ['filtered', 'no feed',                     NO_FEED,     {},      ''],
    ['sums',     'no feed, perhaps pruned',     NO_FEED,     {},      'all:gain'],
    ['sums',     'no feed, pruned',             PRUNED,      {},      'all:gain'],
    ['sums',     'no feed, not pruned',         WHOLE,       {},      'all:update'],
    ['merge',    'a replaced input',            unknown('replaced'), {},    'all:update'],
    ['merge',    'the same, over budget',       unknown('replaced'), LARGE, '?over-budget'],
    ['merge',    "a parent's full refresh",     REFRESHED,   {},      'all:full'],
    ['protected', "a parent's full refresh",    REFRESHED,   {},      'all:update'],
    ['mirror',   'an edit, with no feed',       NO_FEED,     EDITED,  ''],
    ['mirror',   'an edit, with a cursor',      CURSOR,      EDITED,  'read ?no-feed'],
    ['merge',    'an edit, then a request',     REFRESHED,   EDITED,  'all:full'],
    ['merge',    'adoption',                    NO_POSITION, ADOPTED, 'all:look ?adopted'],
    ['mirror',   'adoption',                    NO_POSITION, ADOPTED, 'all:look ?adopted'],
    ['batches',  'adoption',                    NO_POSITION, ADOPTED, '?adopted'],
    ['merge',    'adoption, over budget',       NO_POSITION, { ...ADOPTED, ...LARGE }, '?adopted'],
  ])('%s, %s', async (name, _when, input, around, expected) => {
    expect(inWords(await plan(name, input, around))).toBe(expected);
  });

  test('none is no work', async () => {
    const { plan: found, doubts } = await plan('mirror', {});
    expect([hasWork(found), doubts]).toEqual([false, []]);
  });

  test('a doubt names its input and its time', async () => {
    const { doubts } = await plan('merge', { ...NO_FEED, source: 'pens' }, LARGE);
    expect(doubts).toEqual([
      { level: 'unchecked', why: 'no-feed', input: 'source:keeper.pens', sinceMs: 1000 },
    ]);
  });

  test.each(['no-position', 'no-feed', 'expired', 'replaced'])(
    'one that is unknown (%s) is never read as nothing',
    async (why) => {
      for (const name of ['merge', 'mirror', 'sums', 'by_keys', 'append', 'first_wins', 'batches'])
        for (const around of [{}, LARGE, ADOPTED])
          expect(inWords(await plan(name, unknown(why), around)), name).not.toBe('');
    },
  );
});

describe("an event's range", () => {
  const named = [{ startMs: 10, endMs: 20 }];
  const before = (edge) => ({ named, position: { feed: { kind: 'shadow' }, [edge]: 15 } });

  // prettier-ignore
  test.each([
    ['batches', 'is a request',              { named },                 '10-20:full'],
    ['timed',   'is a request',              { named },                 '10-20:full'],
    ['merge',   'needs an event time',       { named },                 ''],
    ['timed',   'is not a joined input\'s',  { named, source: 'pens' }, ''],
    ['batches', 'is routine before a horizon', before('horizonMs'),      '15-20:full 10-15:update'],
    ['batches', 'is routine where pruned',   before('prunedBeforeMs'),  '15-20:full 10-15:update'],
  ])('%s: %s', async (name, _what, input, expected) => {
    expect(inWords(await plan(name, input))).toBe(expected);
  });

  test('protects the batches before a horizon', async () => {
    const { ranges } = (await plan('batches', before('horizonMs'))).plan;
    expect(ranges.at(-1)).toMatchObject({ cause: 'routine', hold: 'source-forgot' });
  });
});

describe('what happens to the model itself', () => {
  // prettier-ignore
  test.each([
    ['mirror',   'its table is replaced',      RESTORED,                   'all:full'],
    ['merge',    'its table is replaced',      RESTORED,                   'all:update'],
    ['filtered', 'its table is replaced',      RESTORED,                   ''],
    ['mirror',   'the same, over budget',      { ...RESTORED, ...LARGE },  '?over-budget'],
    ['mirror',   'the same, after an edit',    { ...RESTORED, ...EDITED }, ''],
    ['mirror',   'it becomes a mirror',        { becomesMirror: true },    'all:full'],
    ['mirror',   'the same, over budget',      { becomesMirror: true, ...LARGE }, '?over-budget'],
    ['mirror',   'an input moved in a write',  MOVED,                      'all:full'],
    ['merge',    'an input moved in a write',  MOVED,                      'all:gain'],
    ['batches',  'an input moved in a write',  MOVED,                      '10-20:gain'],
    ['mirror',   'removal is allowed',         { removesHeld: true },      'all:look'],
  ])('%s: %s', async (name, _what, around, expected) => {
    expect(inWords(await plan(name, {}, around))).toBe(expected);
  });

  test('becoming a mirror overrides what was held, if the table can be compared', async () => {
    const isAsked = async (around) => (await plan('mirror', {}, around)).plan.isAsked;
    expect(await isAsked({ becomesMirror: true })).toBe(true);
    expect(await isAsked({ becomesMirror: true, ...LARGE })).toBe(false);
    expect(await isAsked(RESTORED)).toBe(false);
  });
});
