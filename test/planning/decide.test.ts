import { describe, expect, test } from 'vitest';
import { decide } from '../../src/planning/decide.js';

const SUMS = {
  history: 'keep',
  unit: 'key',
  keepsEveryRow: false,
  insertOnly: false,
  rowByRow: false,
  singleRow: false,
};
const MERGE = { ...SUMS, rowByRow: true, singleRow: true };
const POLICIES = {
  sums: SUMS,
  merge: MERGE,
  batches: { ...SUMS, unit: 'batch' },
  append: { ...SUMS, unit: 'row', rowByRow: true },
  'grouped append': { ...SUMS, unit: 'row' },
  protected: { ...MERGE, keepsEveryRow: true },
  'first wins': { ...MERGE, insertOnly: true },
  'own batches': { ...SUMS, history: 'own', unit: 'batch' },
  'protected own batches': { ...SUMS, history: 'own', unit: 'batch', keepsEveryRow: true },
};
const KINDS = ['insert', 'update', 'delete', 'loaded', 'range', 'unknown', 'blind'];

/** A change in words, such as `requested joined update`. `old` is before the horizon. */
function change(text) {
  const words = text.split(' ');
  return {
    kind: words.at(-1),
    driving: !words.includes('joined'),
    cause: words.includes('requested') ? 'requested' : 'routine',
    isBeforeHorizon: words.includes('old'),
  };
}

const ALL_CHANGES = ['', 'requested '].flatMap((cause) =>
  ['', 'old '].flatMap((age) =>
    ['', 'joined '].flatMap((side) => KINDS.map((kind) => change(cause + age + side + kind))),
  ),
);
const modesOf = (policy, changes = ALL_CHANGES) =>
  new Set(changes.map((each) => decide(policy, each)?.mode));

describe('how far a write may go', () => {
  // prettier-ignore
  test.each([
    // What its own write would do, if its filter were perfect.
    ['merge',          'insert',                  'update'],
    ['merge',          'update',                  'redo'],
    ['merge',          'joined insert',           'redo'],
    ['sums',           'insert',                  'redo'],
    ['sums',           'update',                  'redo'],
    ['batches',        'insert',                  'redo'],
    ['batches',        'joined insert',           'redo'],
    // What is left alone.
    ['merge',          'delete',                  'look'],
    ['merge',          'joined update',           'look'],
    ['merge',          'joined delete',           'look'],
    ['sums',           'delete',                  'look'],
    ['batches',        'delete',                  'look'],
    ['batches',        'joined update',           'look'],
    // A feed that sees no deletes cannot show that a row may go.
    ['sums',           'loaded',                  'update'],
    ['batches',        'loaded',                  'update'],
    ['batches',        'unknown',                 'update'],
    ['batches',        'range',                   'update'],
    // Nor can it tell a new joined row from an updated one, or that nothing was pruned.
    ['merge',          'joined loaded',           'gain'],
    ['merge',          'joined unknown',          'gain'],
    ['sums',           'blind',                   'gain'],
    // An append takes only the inserted rows of a row-by-row query.
    ['append',         'insert',                  'gain'],
    ['append',         'loaded',                  'gain'],
    ['append',         'update',                  'look'],
    ['append',         'delete',                  'look'],
    ['grouped append', 'insert',                  'look'],
    ['grouped append', 'joined loaded',           'look'],
    // A request is followed in full, unless the model is protected.
    ['merge',          'requested delete',        'full'],
    ['merge',          'requested joined update', 'full'],
    ['batches',        'requested range',         'full'],
    ['append',         'requested update',        'full'],
    ['protected',      'requested delete',        'look'],
    ['protected',      'requested update',        'update'],
    ['protected',      'requested joined update', 'update'],
    ['protected',      'requested range',         'update'],
    ['first wins',     'insert',                  'gain'],
    ['first wins',     'loaded',                  'gain'],
    ['first wins',     'update',                  'look'],
    ['first wins',     'delete',                  'look'],
    // Only load times and events redo the batches of a model that is its own.
    ['own batches',    'loaded',                  'update'],
    ['own batches',    'range',                   'update'],
    ['own batches',    'requested range',         'full'],
    ['own batches',    'insert',                  undefined],
    ['own batches',    'requested delete',        undefined],
    ['own batches',    'unknown',                 undefined],
    ['protected own batches', 'requested range',  'update'],
  ])('%s, %s: %s', (policy, text, mode) => {
    expect(decide(POLICIES[policy], change(text))?.mode).toBe(mode);
  });
});

describe('the reason for a difference that is left', () => {
  // prettier-ignore
  test.each([
    ['sums',    'delete',        'source-forgot'],
    ['batches', 'delete',        'source-forgot'],
    ['merge',   'joined delete', 'source-forgot'],
    ['merge',   'joined update', 'joined-row-changed'],
    ['batches', 'joined loaded', 'joined-row-changed'],
    ['append',  'update',        'not-applied'],
    ['sums',    'old insert',    'source-forgot'],
    ['batches', 'old loaded',    'source-forgot'],
    // A key that is one source row loses nothing when that row is written again.
    ['merge',   'delete',        'row-deleted'],
    ['merge',   'old update',    'not-applied'],
  ])('%s, %s: %s', (policy, text, hold) => {
    expect(decide(POLICIES[policy], change(text)).hold).toBe(hold);
  });
});

describe('whatever the change', () => {
  test.each(['key', 'batch', 'row'])('a mirror by %s follows it in full', (unit) => {
    expect(modesOf({ ...SUMS, unit, history: 'mirror' })).toEqual(new Set(['full']));
  });

  test.each(['key', 'row'])('an own model by %s does not look', (unit) => {
    expect(modesOf({ ...SUMS, unit, history: 'own' })).toEqual(new Set([undefined]));
  });

  test.each(Object.keys(POLICIES))('%s never loses a key unasked', (name) => {
    const routine = ALL_CHANGES.filter(({ cause }) => cause === 'routine');
    expect(modesOf(POLICIES[name], routine)).not.toContain('full');
  });

  test('a protected model loses no row on request', () => {
    const requested = ALL_CHANGES.filter(({ cause }) => cause === 'requested');
    expect(modesOf(POLICIES.protected, requested)).toEqual(new Set(['look', 'gain', 'update']));
  });

  test('unasked, the first write wins, and what differs is still looked at', () => {
    const routine = ALL_CHANGES.filter(({ cause }) => cause === 'routine');
    expect(modesOf(POLICIES['first wins'], routine)).toEqual(new Set(['gain', 'look']));
  });

  test('its cause is passed on', () => {
    for (const each of ALL_CHANGES) expect(decide(SUMS, each).cause).toBe(each.cause);
  });
});
