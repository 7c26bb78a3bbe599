/** Runs in the browser: a model's batch calendar, a page of rows at a time, and the choice of a range. */
export const CALENDAR_SCRIPT = String.raw`
const ROWS_PER_PAGE = 12;
const DAY_MS = 86400000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const short = (ms) => new Date(ms).toISOString().replace('T00:00:00.000Z', '').replace(':00.000Z', 'Z');

// Cells and rows are numbered from 1970, in steps of a length or of whole months.
const stepper = (step, originMs = 0) => step.months
  ? {
      start: (index) => new Date(0).setUTCMonth(index * step.months),
      index: (ms) => Math.floor(((new Date(ms).getUTCFullYear() - 1970) * 12 + new Date(ms).getUTCMonth()) / step.months),
    }
  : { start: (index) => originMs + index * step.ms, index: (ms) => Math.floor((ms - originMs) / step.ms) };

function instantOf(text) {
  const match = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\dZ)?$/.exec(text.trim());
  const ms = match ? Date.parse(match[1] + (match[2] ?? 'T00:00Z')) : NaN;
  return !Number.isNaN(ms) && short(ms).startsWith(match[1]) ? ms : NaN;
}

function drawCalendar(host, onChoose) {
  const { cell, row, ranges, glyphs } = JSON.parse(host.dataset.calendar);
  if (ranges.length === 0) return () => {};
  const [cells, rows] = [stepper(cell, ranges[0][0]), stepper(row)];
  const [firstRow, lastRow] = [rows.index(ranges[0][0]), rows.index(cells.start(cells.index(ranges.at(-1)[1] - 1)))];
  const pageOf = (ms) => Math.max(0, Math.floor((lastRow - rows.index(ms)) / ROWS_PER_PAGE));
  const lastPage = pageOf(ranges[0][0]);
  const failed = ranges.findLast((range) => range[2] === 'failed');
  let page = failed ? pageOf(failed[0]) : 0;
  let chosen = [NaN, NaN];
  let anchor;

  const rowLabel = (ms) => new Date(ms).toISOString().slice(0, row.months >= 12 ? 4 : row.months ? 7 : row.ms < DAY_MS ? 16 : 10).replace('T', ' ');
  const cellLabel = (ms) => {
    const [from, to] = cell.months ? (cell.months === 1 ? [5, 7] : [2, 4]) : cell.ms >= DAY_MS ? [8, 10] : cell.ms >= 3600000 ? [11, 13] : [14, 16];
    return new Date(ms).toISOString().slice(from, to);
  };
  const mark = () => all('[data-cell]', host).forEach((button) => {
    const ms = cells.start(Number(button.dataset.cell));
    button.setAttribute('aria-pressed', chosen[0] <= ms && ms < chosen[1]);
  });

  function draw() {
    const endRow = lastRow - page * ROWS_PER_PAGE;
    const lines = [];
    for (let index = Math.max(firstRow, endRow - ROWS_PER_PAGE + 1); index <= endRow; index++) {
      const line = make('div', { className: 'line' });
      line.append(make('span', { textContent: rowLabel(rows.start(index)) }));
      for (let at = cells.index(rows.start(index) - 1) + 1; cells.start(at) < rows.start(index + 1); at++) {
        const ms = cells.start(at);
        const health = ranges.find(([start, end]) => start <= ms && ms < end)?.[2];
        const button = make(health ? 'button' : 'i', { className: 'cell ' + (health ?? 'outside') });
        line.append(button);
        if (!health) continue;
        button.textContent = health === 'done' || health === 'missing' ? cellLabel(ms) : glyphs[health];
        button.title = button.ariaLabel = short(ms) + ' ' + health;
        button.dataset.cell = at;
      }
      lines.push(line);
    }
    const turn = (textContent, by, disabled) => make('button', { textContent, disabled, onclick: () => { page += by; draw(); } });
    const pager = make('p', { className: 'pager' });
    if (lastPage > 0) pager.append(turn('Earlier', 1, page >= lastPage), turn('Later', -1, page === 0));
    host.style.setProperty('--columns', row.months === 1 ? 31 : Math.max(...lines.map((line) => line.children.length - 1)));
    host.replaceChildren(...lines, pager);
    mark();
  }

  function choose(event, extending) {
    const at = Number(event.target.dataset.cell);
    if (Number.isNaN(at)) return;
    if (!extending || anchor === undefined) anchor = at;
    onChoose(cells.start(Math.min(anchor, at)), cells.start(Math.max(anchor, at) + 1));
  }
  host.onpointerdown = (event) => {
    // A touch is tied to the cell where it began, unless it is set free.
    if (event.target.hasPointerCapture(event.pointerId)) event.target.releasePointerCapture(event.pointerId);
    choose(event, event.shiftKey);
  };
  host.onpointerover = (event) => { if (event.buttons === 1) choose(event, true); };
  host.onclick = (event) => { if (event.detail === 0) choose(event, event.shiftKey); };
  draw();

  return (startMs, endMs, reveal) => {
    chosen = [startMs, endMs];
    if (reveal && startMs < endMs) { page = Math.min(lastPage, pageOf(startMs)); draw(); } else mark();
  };
}

function offerRange(detail) {
  const [host, form] = [detail.querySelector('.calendar'), detail.querySelector('.choice')];
  const [start, end] = form ? all('input', form) : [];
  const set = (startMs, endMs, reveal) => {
    if (!form) return;
    [start.value, end.value] = [short(startMs), short(endMs)];
    update(reveal);
  };
  const show = host ? drawCalendar(host, (startMs, endMs) => set(startMs, endMs, false)) : () => {};
  if (!form) return;
  const { name, head, tail } = JSON.parse(form.dataset.choice);
  function update(reveal) {
    const [startMs, endMs] = [instantOf(start.value), instantOf(end.value)];
    const isRange = startMs < endMs;
    detail.querySelector('.commands').hidden = !isRange;
    detail.querySelector('#prompt').hidden = isRange;
    show(startMs, endMs, reveal);
    if (!isRange) return;
    const [from, to] = [short(startMs), short(endMs)];
    detail.querySelector('#command').textContent = [head, '--start', from, '--end', to, tail].join(' ').trim();
    detail.querySelector('#input').textContent = JSON.stringify({ select: name, start: from, end: to });
  }
  form.oninput = () => update(true);
  for (const button of all('[data-range]', form))
    button.onclick = () => set(...button.dataset.range.split('/').map(instantOf), true);
}
`;
