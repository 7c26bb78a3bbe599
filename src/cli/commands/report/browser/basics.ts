/** Runs in the browser, before the other scripts: their helpers, and the Copy buttons. */
export const BASICS_SCRIPT = String.raw`
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const narrow = matchMedia('(max-width: 700px)');
const announce = (text) => { document.getElementById('said').textContent = text; };

/** Scrolls the box alone, and never the page. */
function centre(box, element) {
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  box.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + inner.height / 2 - outer.y - outer.height / 2);
}

/** Leaves one tab stop among many. The arrow keys reach the rest. */
function rove(items, stop) {
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
}

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('.copy')) return;
  const code = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = 'Copied';
    announce('Copied ' + code.textContent);
  } catch {
    getSelection().selectAllChildren(code);
    target.textContent = 'Selected';
    announce('The browser keeps its clipboard shut. The text is selected, for you to copy.');
  }
  setTimeout(() => { target.textContent = 'Copy'; }, 2500);
});
`;
