/** Runs in the browser: the whole graph or the chosen model's neighbourhood, and its zoom. */
export const GRAPH_SCRIPT = String.raw`
const canvas = document.querySelector('.canvas');
const graph = canvas.querySelector('svg');
const nearButton = document.getElementById('near');
const nodes = new Map(all('.node').map((node) => [node.dataset.id, node]));
const edges = all('.edge');
const whole = {
  width: graph.viewBox.baseVal.width,
  height: graph.viewBox.baseVal.height,
  places: new Map([...nodes.values()].map((node) => [node, node.getAttribute('transform')])),
  paths: new Map(edges.map((edge) => [edge, edge.getAttribute('d')])),
};
const [NODE_HEIGHT, COLUMN_GAP, ROW_GAP, MARGIN] = [40, narrow.matches ? 18 : 44, 12, 8];
const widthOf = (id) => Number(nodes.get(id).querySelector('rect').getAttribute('width'));

/** For each node within that many steps, the most steps that it takes to get there. */
function walker(from, to) {
  const next = new Map([...nodes.keys()].map((id) => [id, []]));
  for (const { dataset } of edges) next.get(dataset[from]).push(dataset[to]);
  return (id, stepsMax) => {
    const steps = new Map([[id, 0]]);
    for (let step = 1, front = [id]; step <= stepsMax && front.length > 0; step++) {
      front = [...new Set(front.flatMap((each) => next.get(each)))];
      for (const each of front) steps.set(each, step);
    }
    return steps;
  };
}
const [below, above] = [walker('from', 'to'), walker('to', 'from')];

let scale = 1;
const fitScale = () => Math.min(1, (canvas.clientWidth - 2) / graph.viewBox.baseVal.width);
function zoomTo(wanted) {
  const before = scale;
  const [x, y] = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
  scale = Math.min(2, Math.max(0.03, wanted));
  graph.setAttribute('width', graph.viewBox.baseVal.width * scale);
  canvas.scrollTo((x * scale) / before - canvas.clientWidth / 2, (y * scale) / before - canvas.clientHeight / 2);
}

/** One column for each step from the model, as far out as the box has room for. */
function placeAround(id, stepsMax) {
  const columns = [];
  for (const [other, step] of above(id, stepsMax)) (columns[stepsMax - step] ??= []).push(other);
  for (const [other, step] of below(id, stepsMax)) if (step > 0) (columns[stepsMax + step] ??= []).push(other);
  const heightOf = (column) => column.length * (NODE_HEIGHT + ROW_GAP) - ROW_GAP + 2 * MARGIN;
  const height = Math.max(...columns.filter(Boolean).map(heightOf));
  const places = new Map();
  let x = MARGIN;
  for (const column of columns.filter(Boolean)) {
    const top = (height - heightOf(column)) / 2 + MARGIN;
    column.forEach((other, row) => places.set(other, { x, y: top + row * (NODE_HEIGHT + ROW_GAP) }));
    x += Math.max(...column.map(widthOf)) + COLUMN_GAP;
  }
  const width = x - COLUMN_GAP + MARGIN;
  const fits = width <= canvas.clientWidth && height <= canvas.clientHeight;
  return fits || stepsMax === 1 ? { places, width, height } : placeAround(id, stepsMax - 1);
}

function pathBetween({ from, to }, places) {
  const [a, b] = [places.get(from), places.get(to)];
  const [x1, y1, y2] = [a.x + widthOf(from), a.y + NODE_HEIGHT / 2, b.y + NODE_HEIGHT / 2];
  const bend = b.x - COLUMN_GAP / 2;
  return ['M', x1, y1, 'H', b.x - COLUMN_GAP, 'C', bend, y1, bend, y2, b.x, y2].join(' ');
}

let shownId;
/** With dims, the whole graph fades what is neither above nor below the model. */
function showInGraph(id, dims) {
  shownId = id;
  const near = nearButton.ariaPressed === 'true' && placeAround(id, 3);
  const sides = dims && !near ? [above(id, Infinity), below(id, Infinity)] : [nodes];
  for (const [other, node] of nodes) {
    const place = near && near.places.get(other);
    node.classList.toggle('away', near && !place);
    node.classList.toggle('chosen', other === id);
    node.classList.toggle('apart', !sides.some((side) => side.has(other)));
    node.setAttribute('transform', place ? 'translate(' + place.x + ' ' + place.y + ')' : whole.places.get(node));
  }
  for (const edge of edges) {
    const { from, to } = edge.dataset;
    const isNear = near && near.places.get(from)?.x < near.places.get(to)?.x;
    edge.classList.toggle('away', near && !isNear);
    edge.classList.toggle('apart', !sides.some((side) => side.has(from) && side.has(to)));
    edge.setAttribute('d', isNear ? pathBetween(edge.dataset, near.places) : whole.paths.get(edge));
  }
  const { width, height } = near || whole;
  const isNew = near || graph.viewBox.baseVal.width !== width;
  graph.setAttribute('viewBox', '0 0 ' + width + ' ' + height);
  // Any smaller and the names could not be read.
  if (isNew) zoomTo(Math.max(near ? 0.6 : 0.75, fitScale()));
  centre(canvas, nodes.get(id));
}

zoomTo(Math.max(0.75, fitScale()));
nearButton.ariaPressed = fitScale() < 0.75 || whole.height * scale > canvas.clientHeight + 2;
nearButton.onclick = () => {
  nearButton.ariaPressed = nearButton.ariaPressed !== 'true';
  if (shownId) showInGraph(shownId, true);
};
for (const button of all('[data-zoom]'))
  button.onclick = () => zoomTo(button.dataset.zoom === 'fit' ? fitScale() : scale * Number(button.dataset.zoom));

// The node under the mouse moves with a drag, so the drag ends as a click on it.
let dragged = 0;
canvas.onpointerdown = () => { dragged = 0; };
canvas.onpointermove = (event) => {
  if (event.buttons !== 1 || event.pointerType !== 'mouse' || event.target === canvas) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  canvas.scrollBy(-event.movementX, -event.movementY);
};
canvas.addEventListener('click', (event) => { if (dragged > 5) event.stopPropagation(); });
`;
