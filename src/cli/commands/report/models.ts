import { refusesRebuild } from '../../../changes/doubt-report.js';
import { addUnits, DAY_MS, HOUR_MS, type Unit } from '../../../time/calendar.js';
import type { Manifest, Model } from '../../../manifest/manifest.js';
import { shellWord } from '../../../base/shell-word.js';
import { describeDuration } from '../../../time/time-text.js';
import type { ModelSummary } from '../../../runner/index.js';
import { commandLine } from '../../output/command-line.js';
import { counted, shortRange } from '../../output/print.js';
import { HEALTHS } from '../status/coverage.js';
import { type ModelStatus, SYMBOLS } from '../status/models.js';
import { ago, describeDoubts } from '../status/text.js';
import { doubtBadge, historyDetail } from './doubts.js';
import type { Report } from './gather.js';
import { badge, GLYPHS, type Markup, markup, meter, minuteOf } from './markup.js';
import { outcomeBadge } from './runs.js';

const SHOWN_MAX = 8;

type Step = { readonly ms: number } | { readonly months: number };

/** How long one cell and one row of a calendar are. */
function gridOf(unit: Unit): { cell: Step; row: Step } {
  if (unit === 'year') return { cell: { months: 12 }, row: { months: 120 } };
  if (unit === 'month') return { cell: { months: 1 }, row: { months: 12 } };
  const cell = { ms: addUnits(unit, 0, 1) };
  if (cell.ms >= DAY_MS) return { cell, row: { months: unit === 'week' ? 6 : 1 } };
  return { cell, row: { ms: Math.min(DAY_MS, Math.floor((24 * cell.ms) / HOUR_MS) * HOUR_MS) } };
}

const strip = ({ bar }: ModelStatus): Markup =>
  markup`<span class="strip" aria-hidden="true">${(bar.match(/(.)\1*/g) ?? []).map((cells) => {
    const health = HEALTHS.find((each) => cells.startsWith(SYMBOLS[each]));
    return markup`<i class="fill ${health}" style="flex:${cells.length}"></i>`;
  })}</span>`;

export function modelsSection(
  manifest: Manifest,
  report: Report,
  flags: readonly string[],
): Markup {
  const parts = new Map<string, (ModelSummary & { at: string })[]>();
  for (const { startedAt, models } of report.history)
    for (const part of models)
      parts.set(
        part.name,
        [...(parts.get(part.name) ?? []), { ...part, at: startedAt }].slice(0, SHOWN_MAX),
      );
  const models = new Map(manifest.models.map((model) => [model.name, model]));
  // The worst come first, and among equals those that have a calendar.
  const rank = ({ health, unit }: ModelStatus) =>
    2 * HEALTHS.indexOf(health) + Number(unit === null);
  const rows = report.models
    .toSorted((a, b) => rank(a) - rank(b))
    .map((status) => {
      const { name, health, kind, lastRun, doubts } = status;
      const model = models.get(name);
      return markup`<tr data-model="${name}" data-words="${[name, health, kind, describeDoubts(doubts)].join(' ').toLowerCase()}">
        <td><button class="link">${name}</button><template>${model && detail(model, status, parts.get(name) ?? [], flags)}</template></td>
        <td>${badge(health)}${doubtBadge(doubts)}</td><td>${strip(status)}</td><td class="quiet">${lastRun ? ago(lastRun.at, report.at) : 'never'}</td></tr>`;
    });
  return markup`<section id="models">
    <div class="bar"><h2>Models</h2>
      <span class="legend">${HEALTHS.toReversed().map((health) => markup`<span><i class="fill ${health}"></i>${health}</span>`)}</span>
      <input id="filter" type="search" placeholder="Filter by name, state or kind" aria-label="Filter the models"></div>
    <div class="split">
      <div class="card list"><table><thead><tr><th>Model</th><th>State</th><th>Coverage</th><th>Last run</th></tr></thead><tbody>${rows}</tbody></table>
        <p id="no-match" class="quiet" hidden>No model matches.</p></div>
      <div class="card" id="detail"></div>
    </div>
  </section>`;
}

function detail(
  model: Model,
  status: ModelStatus,
  parts: readonly (ModelSummary & { at: string })[],
  flags: readonly string[],
): Markup {
  const { name, health, kind, unit, watermark, lock, errors, behind } = status;
  const facts = [
    unit ? `${kind} by ${unit.replace('_', ' ')}` : kind,
    model.file,
    ...(watermark === null ? [] : [`watermark ${minuteOf(watermark)}`]),
    ...(lock ? [`locked by ${lock.run}${lock.abandoned ? ' (cut off)' : ''}`] : []),
    ...(behind.length > 0 ? [`built before ${behind.join(', ')}`] : []),
  ];
  const longestMs = Math.max(...parts.map(({ durationMs }) => durationMs));
  return markup`<h3>${name} ${badge(health)}</h3><p class="quiet">${facts.join(' · ')}</p>
    ${errors.slice(0, 3).map(({ message, batch }) => markup`<pre class="error">${batch && `${shortRange(batch)}: `}${message.slice(0, 2000)}</pre>`)}
    ${historyDetail(model, status.doubts, flags)}
    ${redo(model, status, flags)}
    ${
      parts.length > 0 &&
      markup`<h4>Recent runs</h4><table>${parts.map(
        (
          part,
        ) => markup`<tr><td>${minuteOf(part.at)}</td><td>${outcomeBadge(part.status)}</td><td>${meter(part.durationMs, longestMs)}</td>
          <td class="number">${describeDuration(part.durationMs)}</td><td class="number">${counted(part.rows, 'row')}</td></tr>`,
      )}</table>`
    }`;
}

/** The page's script fills the command in as a range is chosen. */
function redo(model: Model, { unit, ranges }: ModelStatus, flags: readonly string[]): Markup {
  const { name, build, eventTime } = model;
  const fullRefresh = build.kind === 'incremental' && !refusesRebuild(model);
  const isTimed =
    build.kind === 'incremental' && eventTime !== undefined && build.refusesBackfill !== true;
  const choice = isTimed && {
    name,
    head: commandLine([], 'backfill', '--select', name),
    tail: flags.map(shellWord).join(' '),
  };
  const calendar = unit && {
    ...gridOf(unit),
    glyphs: GLYPHS,
    ranges: ranges.map(({ start, end, health }) => [Date.parse(start), Date.parse(end), health]),
  };
  const command = commandLine(
    flags,
    'run',
    '--select',
    name,
    ...(fullRefresh ? ['--full-refresh'] : []),
  );
  const input = JSON.stringify({ select: name, ...(fullRefresh && { fullRefresh }) });
  const troubled = ranges
    .filter(({ health }) => health !== 'done')
    .sort((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health));
  return markup`${calendar && markup`<div class="calendar" data-calendar="${JSON.stringify(calendar)}"></div>`}
    ${
      choice &&
      markup`<div class="choice" data-choice="${JSON.stringify(choice)}">
        ${troubled.slice(0, SHOWN_MAX).map((range) => markup`<button data-range="${shortRange(range)}">${badge(range.health, shortRange(range))}</button>`)}
        <span class="ends"><label>From <input name="start" placeholder="YYYY-MM-DD"></label><label>up to <input name="end" placeholder="YYYY-MM-DD"></label></span>
        <p class="quiet" id="prompt">${unit ? 'Click a batch, or drag across several, for the command that redoes them.' : 'Type a range, for the command that redoes it.'}</p></div>`
    }
    ${!choice && fullRefresh && markup`<p class="quiet">This rebuilds it from only what its inputs hold now.</p>`}
    <dl class="commands" ${choice && 'hidden'}>
      <dt>Command</dt><dd><code id="command">${!choice && command}</code><button data-copy="command">Copy</button></dd>
      <dt>Console</dt><dd><code id="input">${!choice && input}</code><button data-copy="input">Copy</button></dd></dl>`;
}
