import type { Entry } from './entries.js';
import { layOut, NODE_HEIGHT, type Point } from './layout.js';
import { GLYPHS, type Markup, markup } from './markup.js';

const LABEL_LENGTH_MAX = 32;
const CHARACTER_WIDTH = 7.3;

const shortened = (name: string): string =>
  name.length > LABEL_LENGTH_MAX
    ? `${name.slice(0, LABEL_LENGTH_MAX - 13)}…${name.slice(-12)}`
    : name;

/** Level at every point, so that edges leave and meet their boxes square on. */
const pathThrough = (points: readonly Point[]): string =>
  points
    .map(({ x, y }, at) => {
      const before = points[at - 1];
      const middle = Math.round((x + (before?.x ?? x)) / 2);
      const end = `${Math.round(x)} ${Math.round(y)}`;
      return before
        ? `C${middle} ${Math.round(before.y)} ${middle} ${Math.round(y)} ${end}`
        : `M${end}`;
    })
    .join('');

function describeEntry({ kind, status }: Entry): string {
  const isSuspect = status?.doubts.some(({ level }) => level === 'suspect');
  const health = status?.health === 'done' ? undefined : status?.health;
  return [kind, health, isSuspect && 'suspect'].filter(Boolean).join(', ');
}

export function lineageSection(entries: readonly Entry[]): Markup {
  const boxes = entries
    .map((entry) => {
      const { id, key, name, status, reads } = entry;
      return {
        id,
        key,
        name,
        status,
        note: describeEntry(entry),
        parents: reads.map((each) => each.id),
      };
    })
    .map((box) => ({
      ...box,
      width: Math.round(
        Math.max(shortened(box.name).length * CHARACTER_WIDTH, box.note.length * 6) +
          (box.status ? 40 : 22),
      ),
    }));
  const { centres, bends } = layOut(boxes);
  const placed = new Map(
    boxes.map((box) => [
      box.id,
      { ...box, ...(centres.get(box.id) ?? { x: 0, y: 0 }), width: box.width },
    ]),
  );
  const nodes = [...placed.values()];
  const width = Math.ceil(Math.max(0, ...nodes.map((node) => node.x + node.width / 2)) + 16);
  const height = Math.ceil(Math.max(0, ...nodes.map(({ y }) => y)) + NODE_HEIGHT / 2 + 24);

  const edges = nodes.flatMap((to) =>
    to.parents
      .flatMap((id) => placed.get(id) ?? [])
      .map((from) => {
        const points = [
          { x: from.x + from.width / 2, y: from.y },
          ...bends(from.id, to.id),
          { x: to.x - to.width / 2, y: to.y },
        ];
        return markup`<path class="edge" data-from="${from.id}" data-to="${to.id}" d="${pathThrough(points)}"/>`;
      }),
  );
  const drawn = nodes.map(({ id, key, name, note, status, x, y, width: own }) => {
    const inset = status ? 29 : 11;
    return markup`<g class="node ${status?.health ?? 'plain'}" data-id="${id}" data-model="${key}"
      transform="translate(${Math.round(x - own / 2)} ${Math.round(y - NODE_HEIGHT / 2)})"><title>${name}</title>
      <rect width="${own}" height="${NODE_HEIGHT}" rx="6"/>${status && markup`<text class="glyph" x="15" y="25">${GLYPHS[status.health]}</text>`}
      <text class="name" x="${inset}" y="17">${shortened(name)}</text><text class="note" x="${inset}" y="31">${note}</text></g>`;
  });
  return markup`<section id="lineage">
    <div class="bar"><h2>Lineage</h2>
      <button id="near" aria-pressed="false">Neighbourhood</button><button data-zoom="0.7" aria-label="Zoom out">−</button><button data-zoom="1.4" aria-label="Zoom in">+</button><button data-zoom="fit">Fit</button></div>
    <div class="card canvas" tabindex="0" role="group" aria-label="The graph" style="--height:${height + 2}px"><svg viewBox="0 0 ${width} ${height}" width="${width}" role="img" aria-label="Which model reads which">
      <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L6 3L0 6z"/></marker>
      ${edges}${drawn}</svg></div>
  </section>`;
}
