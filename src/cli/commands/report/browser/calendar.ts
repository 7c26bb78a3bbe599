/** Runs in the browser: a model's batch calendar, a page of rows at a time. */
export const CALENDAR_SCRIPT = String.raw`
const DAY_MS = 86400000;
const short = (ms) => new Date(ms).toISOString().replace('T00:00:00.000Z', '').replace(':00.000Z', 'Z');

// Cells and rows are numbered from 1970, in steps of a length or of whole months.
const stepper = (step, originMs = 0) => step.months
  ? {
      start: (index) => new Date(0).setUTCMonth(index * step.months),
      index: (ms) => Math.floor(((new Date(ms).getUTCFullYear() - 1970) * 12 + new Date(ms).getUTCMonth()) / step.months),
    }
  : { start: (index) => originMs + index * step.ms, index: (ms) => Math.floor((ms - originMs) / step.ms) };

function drawCalendar(host) {
  const { cell, row, ranges, glyphs } = JSON.parse(host.dataset.calendar);
  const [cells, rows] = [stepper(cell, ranges[0][0]), stepper(row)];
  const [firstCell, lastCell] = [cells.index(ranges[0][0]), cells.index(ranges.at(-1)[1] - 1)];
  const [firstRow, lastRow] = [rows.index(ranges[0][0]), rows.index(cells.start(lastCell))];
  // On a phone a row wraps, so that a finger can hit a cell.
  const rowsPerPage = narrow.matches ? 2 : 12;
  const pageOf = (ms) => Math.floor((lastRow - Math.min(lastRow, Math.max(firstRow, rows.index(ms)))) / rowsPerPage);
  const lastPage = pageOf(ranges[0][0]);
  const failed = ranges.findLast((range) => range[2] === 'failed');
  let stop = failed ? cells.index(failed[0]) : lastCell;
  let page = pageOf(cells.start(stop));
  let chosen = [NaN, NaN];

  const rowLabel = (ms) => new Date(ms).toISOString().slice(0, row.months >= 12 ? 4 : row.months ? 7 : row.ms < DAY_MS ? 16 : 10).replace('T', ' ');
  const cellLabel = (ms) => {
    const [from, to] = cell.months ? (cell.months === 1 ? [5, 7] : [2, 4]) : cell.ms >= DAY_MS ? [8, 10] : cell.ms >= 3600000 ? [11, 13] : [14, 16];
    return new Date(ms).toISOString().slice(from, to);
  };
  const healthAt = (at) => ranges.find(([start, end]) => start <= cells.start(at) && cells.start(at) < end)?.[2];
  const buttons = () => all('[data-cell]', host);
  const buttonAt = (at) => host.querySelector('[data-cell="' + at + '"]');
  const mark = () => buttons().forEach((button) => {
    const ms = cells.start(Number(button.dataset.cell));
    button.setAttribute('aria-pressed', chosen[0] <= ms && ms < chosen[1]);
  });

  function drawCell(at) {
    const [ms, health] = [cells.start(at), healthAt(at)];
    if (!health) return make('i', { className: 'cell outside' });
    const label = short(ms) + ' ' + health;
    const button = make('button', { className: 'cell ' + health, title: label, ariaLabel: label, textContent: cellLabel(ms) });
    button.dataset.cell = at;
    if (health !== 'done' && health !== 'missing') button.dataset.glyph = glyphs[health];
    return button;
  }

  const grid = make('div', { className: 'grid', role: 'group', ariaLabel: 'Batches. The arrow keys move, Enter chooses, and Shift extends.' });
  const turn = (textContent, by) => make('button', { textContent, onclick: () => turnTo(page + by) });
  const [earlier, later] = [turn('Earlier', 1), turn('Later', -1)];
  const pager = make('p', { className: 'pager', hidden: lastPage === 0 });
  pager.append(earlier, later);
  host.append(grid, pager);

  function turnTo(wanted) {
    page = Math.min(lastPage, Math.max(0, wanted));
    const endRow = lastRow - page * rowsPerPage;
    const lines = [];
    for (let index = Math.max(firstRow, endRow - rowsPerPage + 1); index <= endRow; index++) {
      const line = make('div', { className: 'line' });
      line.append(make('span', { textContent: rowLabel(rows.start(index)) }));
      for (let at = cells.index(rows.start(index) - 1) + 1; cells.start(at) < rows.start(index + 1) && at <= lastCell; at++)
        line.append(drawCell(at));
      lines.push(line);
    }
    host.style.setProperty('--columns', row.months === 1 ? 31 : Math.max(12, ...lines.map((line) => line.children.length - 1)));
    host.style.setProperty('--wrapped', row.months === 1 ? 7 : 6);
    grid.replaceChildren(...lines);
    [earlier.ariaDisabled, later.ariaDisabled] = [page === lastPage, page === 0];
    rove(buttons(), buttonAt(stop) ?? buttons()[0]);
    mark();
  }
  turnTo(page);

  return {
    grid, cells, firstCell, lastCell, buttons,
    chosen: () => chosen,
    /** The next batch that way, past any gap. */
    step(at, by) {
      for (let next = at + by; firstCell <= next && next <= lastCell; next += by) if (healthAt(next)) return next;
      return at;
    },
    /** The batch that stands above or below this one, which may be on another page. */
    stepRow(at, by) {
      const place = at - (cells.index(rows.start(rows.index(cells.start(at))) - 1) + 1);
      const other = rows.index(cells.start(at)) + by;
      const wanted = narrow.matches
        ? at + by * Number(host.style.getPropertyValue('--wrapped'))
        : Math.min(cells.index(rows.start(other) - 1) + 1 + place, cells.index(rows.start(other + 1) - 1));
      const within = Math.min(lastCell, Math.max(firstCell, wanted));
      return healthAt(within) ? within : this.step(within, by);
    },
    focus(at) {
      stop = at;
      if (!buttonAt(at)) turnTo(pageOf(cells.start(at)));
      rove(buttons(), buttonAt(at));
      buttonAt(at).focus();
    },
    show(startMs, endMs, reveal) {
      chosen = [startMs, endMs];
      if (reveal && startMs < endMs) turnTo(pageOf(startMs)); else mark();
    },
  };
}
`;
