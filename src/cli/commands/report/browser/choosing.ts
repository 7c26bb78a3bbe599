/** Runs in the browser, last: the chosen model, which the address names, and the search. */
export const CHOOSING_SCRIPT = String.raw`
const detail = document.getElementById('detail');
const list = document.getElementById('model-list');
const modelRows = new Map(all('tr[data-model]').map((row) => [row.dataset.model, row]));
const linkIn = (row) => row.querySelector('a');
const visibleLinks = () => [...modelRows.values()].filter((row) => !row.hidden).map(linkIn);

/** The origin is what was clicked, or the window for an address. The page opens with none. */
function selectModel(name, origin) {
  const row = modelRows.get(name);
  if (!row) return;
  list.querySelector('.chosen')?.classList.remove('chosen');
  row.classList.add('chosen');
  if (!row.hidden) rove([...modelRows.values()].map(linkIn), linkIn(row));
  detail.replaceChildren(row.querySelector('template').content.cloneNode(true));
  offerRange(detail);
  showInGraph(row.dataset.id, origin !== undefined || row.querySelector('.badge.failed') !== null);
  const isFromList = origin instanceof Node && list.contains(origin);
  if (!isFromList) centre(list, row);
  const isBeside = detail.getBoundingClientRect().x > list.getBoundingClientRect().right;
  if (!origin || (origin instanceof Node && canvas.contains(origin)) || (isFromList && isBeside)) return;
  const heading = detail.querySelector('h3');
  heading.focus({ preventScroll: true });
  heading.scrollIntoView({ block: isBeside ? 'nearest' : 'start' });
}

const addressed = () => new URLSearchParams(location.hash.slice(1)).get('model');
document.addEventListener('click', (event) => {
  const origin = event.target.closest('[data-model]');
  if (!origin || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { model } = origin.dataset;
  if (model !== addressed()) history.pushState(null, '', '#model=' + encodeURIComponent(model));
  selectModel(model, origin);
});
const [firstModel] = modelRows.keys();
onhashchange = () => selectModel(location.hash === '' ? firstModel : addressed(), window);

list.onkeydown = (event) => {
  const links = visibleLinks();
  const at = links.indexOf(event.target);
  const next = links[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 }[event.key]];
  if (at < 0 || !next) return;
  event.preventDefault();
  rove(links, next);
  next.focus();
};

const filter = document.getElementById('filter');
filter.oninput = () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const row of modelRows.values()) row.hidden = !words.every((word) => row.dataset.words.includes(word));
  const links = visibleLinks();
  rove(links, links[0]);
  document.getElementById('no-match').hidden = links.length > 0;
  announce(links.length + ' found');
};
filter.onkeydown = ({ key }) => { if (key === 'Enter') visibleLinks()[0]?.click(); };

if (modelRows.has(addressed())) selectModel(addressed(), window);
else selectModel(firstModel);
`;
