/** Half-open, in UTC epoch milliseconds: `startMs` is inside, `endMs` is not. */
export type Interval = Readonly<{ startMs: number; endMs: number }>;

/** Years 1 to 9999. */
export const ALL_TIME: Interval = { startMs: -62_135_596_800_000, endMs: 253_370_764_800_000 };

/** The same time as sorted ranges that neither touch nor overlap. */
export function union(...lists: readonly (readonly Interval[])[]): Interval[] {
  const merged: Interval[] = [];
  for (const { startMs, endMs } of lists.flat().sort((a, b) => a.startMs - b.startMs)) {
    const last = merged.at(-1);
    if (startMs >= endMs) continue;
    if (!last || startMs > last.endMs) merged.push({ startMs, endMs });
    else if (endMs > last.endMs) merged[merged.length - 1] = { startMs: last.startMs, endMs };
  }
  return merged;
}

/** The parts of `wanted` that nothing in `covered` reaches, oldest first. */
export function subtract(wanted: readonly Interval[], covered: readonly Interval[]): Interval[] {
  const holes = union(covered);
  const left: Interval[] = [];
  let next = 0;
  for (const { startMs, endMs } of union(wanted)) {
    let cursorMs = startMs;
    for (let hole = holes[next]; hole && hole.startMs < endMs; hole = holes[++next]) {
      if (hole.startMs > cursorMs) left.push({ startMs: cursorMs, endMs: hole.startMs });
      cursorMs = Math.max(cursorMs, hole.endMs);
      if (hole.endMs > endMs) break;
    }
    if (cursorMs < endMs) left.push({ startMs: cursorMs, endMs });
  }
  return left;
}

export const intersect = (a: readonly Interval[], b: readonly Interval[]): Interval[] =>
  subtract(a, subtract(a, b));

/** At most `countMax` ranges that cover all of `ranges`, made by closing the narrowest gaps. */
export function coarsen(ranges: readonly Interval[], countMax: number): Interval[] {
  const merged = union(ranges);
  const [first, last] = [merged[0], merged.at(-1)];
  if (!first || !last || merged.length <= countMax) return merged;
  const narrowest = subtract([{ startMs: first.startMs, endMs: last.endMs }], merged)
    .sort((a, b) => a.endMs - a.startMs - (b.endMs - b.startMs))
    .slice(0, merged.length - countMax);
  return union(merged, narrowest);
}
