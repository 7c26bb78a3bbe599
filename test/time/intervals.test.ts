import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addUnits, ceilTo, countUnits, floorTo } from '../../src/time/calendar.js';
import { changesAfter, logChange } from '../../src/time/change-log.js';
import { coarsen, intersect, subtract, union } from '../../src/time/intervals.js';
import { boundCoverage, NO_COVERAGE, STORED_RANGES_MAX } from '../../src/planning/model-state.js';
import { parseDuration, parseInstant, shortInstant } from '../../src/time/time-text.js';

const ranges = fc.array(
  fc
    .tuple(fc.nat(60), fc.nat(9))
    .map(([startMs, length]) => ({ startMs, endMs: startMs + length })),
  { maxLength: 12 },
);
const points = (list) =>
  Array.from({ length: 70 }, (_, ms) => ms).filter((ms) =>
    list.some((range) => range.startMs <= ms && ms < range.endMs),
  );

test('interval arithmetic agrees with sets of instants', () => {
  fc.assert(
    fc.property(ranges, ranges, (a, b) => {
      const inB = new Set(points(b));
      expect(points(union(a, b))).toEqual(points([...a, ...b]));
      expect(points(subtract(a, b))).toEqual(points(a).filter((ms) => !inB.has(ms)));
      expect(points(intersect(a, b))).toEqual(points(a).filter((ms) => inB.has(ms)));
      expect(coarsen(a, 2).length).toBeLessThanOrEqual(2);
      expect(subtract(a, coarsen(a, 2))).toEqual([]);
    }),
    { seed: 11, numRuns: 300 },
  );
});

test('a change log stays small, and no reader misses a change', () => {
  const written = Array.from({ length: 900 }, (_, at) => ({
    startMs: ((at * 7919) % 5000) * 2,
    endMs: ((at * 7919) % 5000) * 2 + 1,
  }));
  const log = written.reduce((before, range, at) => logChange(before, at + 1, [range]), []);
  expect(log).toHaveLength(100);
  for (const seen of [0, 400, 850, 899])
    expect(subtract(written.slice(seen), changesAfter(log, seen))).toEqual([]);
  expect(changesAfter(log, 850)).toEqual(union(written.slice(850)));
});

test('coverage past its limit owes the gaps that it closed', () => {
  const done = Array.from({ length: 3000 }, (_, at) => ({ startMs: at * 10, endMs: at * 10 + 5 }));
  const kept = boundCoverage({ ...NO_COVERAGE, done });
  expect(Math.max(kept.done.length, kept.stale.length)).toBe(STORED_RANGES_MAX);
  expect(subtract(subtract(kept.done, kept.stale), done)).toEqual([]);
});

test.each([
  ['quarter_hour', '2032-02-29T10:44Z', '2032-02-29T10:30Z', '2032-02-29T10:45Z'],
  ['day', '1969-12-31T23:00Z', '1969-12-31', '1970-01-01'],
  ['week', '2032-01-04T23:00Z', '2031-12-29', '2032-01-05'],
  ['month', '2032-02-29T10:00Z', '2032-02-01', '2032-03-01'],
  ['month', '2032-03-01', '2032-03-01', '2032-03-01'],
  ['year', '2032-12-31T23:59Z', '2032-01-01', '2033-01-01'],
])('the %s around %s', (unit, instant, floor, ceiling) => {
  const ms = parseInstant(instant);
  expect([floorTo(unit, ms), ceilTo(unit, ms)].map(shortInstant)).toEqual([floor, ceiling]);
  expect(
    countUnits(unit, [
      { startMs: floorTo(unit, ms), endMs: addUnits(unit, floorTo(unit, ms), 1300) },
    ]),
  ).toBe(1300);
});

test.each([
  ['2031-03-04 05:06:07.123456789', '2031-03-04T05:06:07.123Z'],
  ['2031-03-04T05:06+05:30', '2031-03-03T23:36:00.000Z'],
  ['2031-02-29', undefined],
  ['04/03/2031', undefined],
])('the instant %s', (text, iso) => {
  expect(parseInstant(text)).toBe(iso && Date.parse(iso));
});

test.each([
  ['1h30m', 5_400_000],
  ['2 days', 172_800_000],
  ['0', 0],
  ['15', undefined],
  ['3 months', undefined],
])('the duration %s', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});
