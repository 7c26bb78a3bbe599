/** Runs in the browser, after the calendar's script: the chosen model, the graph's view, and the filter. */
export const PAGE_SCRIPT = String.raw`
const detail = document.getElementById('detail');
const canvas = document.querySelector('.canvas');
const graph = canvas.querySelector('svg');
const graphWidth = graph.viewBox.baseVal.width;
const modelRows = new Map(all('tr[data-model]').map((row) => [row.dataset.model, row]));
const nodes = new Map(all('.node').map((node) => [node.dataset.id, node]));
const edges = all('.edge');

function walker(from, to) {
  const next = new Map([...nodes.keys()].map((id) => [id, []]));
  for (const { dataset } of edges) next.get(dataset[from]).push(dataset[to]);
  return (id) => {
    const found = new Set([id]);
    for (const each of found) for (const other of next.get(each)) found.add(other);
    return found;
  };
}
const [below, above] = [walker('from', 'to'), walker('to', 'from')];

/** Scrolls the box alone, and never the page. */
function centre(box, element) {
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  box.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + inner.height / 2 - outer.y - outer.height / 2);
}

function selectModel(name, origin) {
  const [row, id] = [modelRows.get(name), 'model:' + name];
  if (!row) return;
  all('.chosen').forEach((element) => element.classList.remove('chosen'));
  [row, nodes.get(id)].forEach((element) => element.classList.add('chosen'));
  detail.replaceChildren(row.querySelector('template').content.cloneNode(true));
  offerRange(detail);
  // The page opens on the whole graph, unless there is a failure to trace.
  const sides = origin || row.querySelector('.badge.failed') ? [above(id), below(id)] : [nodes];
  for (const [other, node] of nodes) node.classList.toggle('apart', !sides.some((side) => side.has(other)));
  for (const edge of edges)
    edge.classList.toggle('apart', !sides.some((side) => side.has(edge.dataset.from) && side.has(edge.dataset.to)));
  if (origin !== nodes.get(id)) centre(canvas, nodes.get(id));
  if (origin !== row) centre(row.closest('.list'), row);
  if (origin && origin !== row && origin !== nodes.get(id)) detail.scrollIntoView({ block: 'nearest' });
}

const fitScale = () => Math.min(1, (canvas.clientWidth - 2) / graphWidth);
let scale = 1;
function zoomTo(wanted) {
  const before = scale;
  const [x, y] = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
  scale = Math.min(2, Math.max(0.03, wanted));
  graph.setAttribute('width', graphWidth * scale);
  canvas.scrollTo((x * scale) / before - canvas.clientWidth / 2, (y * scale) / before - canvas.clientHeight / 2);
}

canvas.onpointermove = (event) => {
  if (event.buttons === 1 && event.pointerType === 'mouse' && event.target !== canvas) canvas.scrollBy(-event.movementX, -event.movementY);
};

document.addEventListener('click', ({ target }) => {
  const origin = target.closest('[data-model]');
  const { zoom, copy } = target.dataset;
  if (origin) selectModel(origin.dataset.model, origin);
  else if (zoom) zoomTo(zoom === 'fit' ? fitScale() : scale * Number(zoom));
  else if (copy) {
    const code = document.getElementById(copy);
    // Where the browser keeps the clipboard shut, the text is at least selected.
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent).catch(() => {});
  }
});

document.getElementById('filter').oninput = ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const row of modelRows.values()) row.hidden = !words.every((word) => row.dataset.words.includes(word));
  document.getElementById('no-match').hidden = [...modelRows.values()].some((row) => !row.hidden);
};

// Any smaller and the names could not be read.
zoomTo(Math.max(0.75, fitScale()));
selectModel(modelRows.keys().next().value);
`;
