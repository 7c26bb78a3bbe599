import { expect, test } from 'vitest';
import { layOut, NODE_HEIGHT } from '../../src/cli/commands/report/layout.js';

test.each([
  { shape: 'no models', count: 0, parentsOf: () => [] },
  { shape: 'a small lattice', count: 30, parentsOf: (n) => [n - 5, n - 11] },
  { shape: 'a lattice too large for dagre', count: 2000, parentsOf: (n) => [n - 100, n - 307] },
  { shape: 'one long chain', count: 2000, parentsOf: (n) => [n - 1] },
])('lays out $shape with parents to the left, and no box on another', ({ count, parentsOf }) => {
  const boxes = Array.from({ length: count }, (_, n) => ({
    id: String(n),
    width: 80 + (n % 5) * 30,
    parents: parentsOf(n)
      .filter((other) => other >= 0)
      .map(String),
  }));
  const { centres } = layOut(boxes);
  const placed = boxes.map((box) => ({ ...box, ...centres.get(box.id) }));
  const backwards = placed.filter(({ x, parents }) =>
    parents.some((id) => !(centres.get(id).x < x)),
  );
  const meet = (a, b) =>
    a !== b && Math.abs(a.y - b.y) < NODE_HEIGHT && Math.abs(a.x - b.x) < (a.width + b.width) / 2;
  expect([centres.size, backwards, placed.filter((a) => placed.some((b) => meet(a, b)))]).toEqual([
    count,
    [],
    [],
  ]);
});
