import fc from 'fast-check';
import { expect, test } from 'vitest';
import { open, shown } from './examples.js';

const spelt = (units: bigint, scale: number): string => {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
};

const number = fc.record({
  units: fc
    .integer({ min: 0, max: 17 })
    .chain((n) => fc.bigInt(-(10n ** BigInt(n)), 10n ** BigInt(n))),
  scale: fc.integer({ min: 0, max: 7 }),
  precision: fc.constantFrom(18, 24, 38),
});

test('division equals exact arithmetic, rounded half away from zero, at every size', async () => {
  const warehouse = await open();
  const session = await warehouse.connect();
  const property = fc.asyncProperty(number, number, async (a, b) => {
    fc.pre(b.units !== 0n);
    const scale = Math.min(a.scale + 6, 12);
    const tenths = (a.units * 10n ** BigInt(scale + 1 - a.scale + b.scale)) / b.units;
    const expected = spelt((tenths + (tenths < 0n ? -5n : 5n)) / 10n, scale);
    const [x, y] = [a, b].map(
      (n) => `'${spelt(n.units, n.scale)}'::number(${n.precision},${n.scale})`,
    );
    expect(await shown(session, `select x / y from (select ${x} as x, ${y} as y)`)).toBe(expected);
  });
  await fc.assert(property, { seed: 20, numRuns: 200 });
  await warehouse.close();
});
