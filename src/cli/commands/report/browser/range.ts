/** Runs in the browser: the choice of a range by mouse, finger, keys or typing, and its command. */
export const RANGE_SCRIPT = String.raw`
function instantOf(text) {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::00)?Z?)?$/.exec(text.trim());
  const ms = match ? Date.parse(match[1] + 'T' + (match[2] ?? '00:00') + 'Z') : NaN;
  return !Number.isNaN(ms) && short(ms).startsWith(match[1]) ? ms : NaN;
}

/** Calls back with each range that is chosen on the calendar. */
function watchCalendar(calendar, onChoose) {
  const { grid, cells } = calendar;
  const cellOf = (element) => Number(element?.dataset?.cell);
  let anchor;
  let drag;
  function choose(at, extending) {
    if (!extending || anchor === undefined) anchor = at;
    onChoose(cells.start(Math.min(anchor, at)), cells.start(Math.max(anchor, at) + 1));
  }

  // A press chooses nothing yet, since a finger may be about to scroll the page.
  grid.onpointerdown = (event) => {
    const from = cellOf(event.target);
    drag = Number.isNaN(from) || event.button !== 0 ? undefined : { from, before: calendar.chosen(), moved: false };
  };
  grid.onpointermove = (event) => {
    const at = cellOf(document.elementFromPoint(event.clientX, event.clientY));
    if (!drag || event.buttons !== 1 || Number.isNaN(at) || (at === drag.from && !drag.moved)) return;
    [anchor, drag.moved] = [drag.from, true];
    choose(at, true);
  };
  grid.onpointercancel = () => {
    if (drag?.moved) onChoose(...drag.before);
    drag = undefined;
  };
  grid.onclick = (event) => {
    const at = cellOf(event.target);
    if (!Number.isNaN(at) && !(drag?.moved && event.detail > 0)) {
      choose(at, event.shiftKey);
      calendar.focus(at);
    }
    drag = undefined;
  };

  const moves = {
    ArrowLeft: (at) => calendar.step(at, -1),
    ArrowRight: (at) => calendar.step(at, 1),
    ArrowUp: (at) => calendar.stepRow(at, -1),
    ArrowDown: (at) => calendar.stepRow(at, 1),
    Home: () => calendar.firstCell,
    End: () => calendar.lastCell,
  };
  grid.onkeydown = (event) => {
    const from = cellOf(event.target);
    const to = event.altKey || event.metaKey ? undefined : moves[event.key]?.(from);
    if (to === undefined) return;
    event.preventDefault();
    calendar.focus(to);
    if (!event.shiftKey) return;
    if (event.target.ariaPressed !== 'true') anchor = from;
    choose(to, true);
  };
}

function offerRange(detail) {
  const [host, form] = [detail.querySelector('.calendar'), detail.querySelector('.choice')];
  const calendar = host && drawCalendar(host);
  if (!form) return void (calendar && watchCalendar(calendar, () => {}));
  const { name, head, tail } = JSON.parse(form.dataset.choice);
  const [start, end] = all('input', form);
  const [prompt, commands] = [form.querySelector('#prompt'), form.querySelector('.commands')];
  const invitation = prompt.textContent;

  function findFault(startMs, endMs) {
    const wrong = [start, end].find((input) => input.value.trim() !== '' && Number.isNaN(instantOf(input.value)));
    if (wrong) return [wrong, '"' + wrong.value + '" is not a date. Write 2026-03-01 or 2026-03-01T06:00Z.'];
    if (startMs >= endMs) return [end, 'The end must come after the start. It is not part of the range, so for one day give the next.'];
    if (Number.isNaN(startMs) === Number.isNaN(endMs)) return [undefined, invitation];
    return [undefined, Number.isNaN(endMs) ? 'Now give the end.' : 'Now give the start.'];
  }

  function update(reveal) {
    const [startMs, endMs] = [instantOf(start.value), instantOf(end.value)];
    const isRange = startMs < endMs;
    const [wrong, message] = findFault(startMs, endMs);
    for (const input of [start, end]) input.ariaInvalid = input === wrong;
    prompt.textContent = isRange ? 'This redoes ' + short(startMs) + ' up to, and not including, ' + short(endMs) + '.' : message;
    prompt.className = wrong ? 'wrong' : 'quiet';
    commands.hidden = !isRange;
    calendar?.show(startMs, endMs, reveal);
    if (!isRange) return;
    const [from, to] = [short(startMs), short(endMs)];
    form.querySelector('#command').textContent = [head, '--start', from, '--end', to, tail].join(' ').trim();
    form.querySelector('#input').textContent = JSON.stringify({ select: name, start: from, end: to });
  }

  function set(startMs, endMs, reveal) {
    [start.value, end.value] = [startMs, endMs].map((ms) => (Number.isNaN(ms) ? '' : short(ms)));
    update(reveal);
  }
  if (calendar) watchCalendar(calendar, (startMs, endMs) => set(startMs, endMs, false));
  form.oninput = () => update(true);
  for (const button of all('[data-range]', form))
    button.onclick = () => set(...button.dataset.range.split('/').map(instantOf), true);
}
`;
