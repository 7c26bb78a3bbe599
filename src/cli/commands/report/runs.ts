import { describeDuration } from '../../../time/time-text.js';
import {
  failureLines,
  type ModelSummary,
  nextSteps,
  type RunSummary,
} from '../../../runner/index.js';
import { commandLine } from '../../output/command-line.js';
import { counted, shortRange } from '../../output/print.js';
import type { Health } from '../status/coverage.js';
import { badge, grouped, type Markup, markup, meter, minuteOf, modelLink } from './markup.js';

const MODELS_SHOWN_MAX = 25;

const LOOKS: Readonly<Record<RunSummary['status'] | ModelSummary['status'], Health>> = {
  succeeded: 'done',
  unchanged: 'done',
  failed: 'failed',
  running: 'running',
  skipped: 'missing',
  cancelled: 'missing',
  superseded: 'stale',
};

export const outcomeBadge = (status: keyof typeof LOOKS): Markup => badge(LOOKS[status], status);

const rowsIn = ({ models }: RunSummary): number => models.reduce((sum, { rows }) => sum + rows, 0);

export function runsSection(history: readonly RunSummary[], flags: readonly string[]): Markup {
  const longestMs = Math.max(...history.map(({ durationMs }) => durationMs));
  const mostRows = Math.max(...history.map(rowsIn));
  const runs = history.map(
    (run) => markup`<details><summary class="run">
      <span>${minuteOf(run.startedAt)}</span><span>${outcomeBadge(run.status)}</span>
      <span>${run.pipeline ?? run.kind} <span class="quiet">${counted(run.models.length, 'model')}</span></span>
      <span class="number">${describeDuration(run.durationMs)}</span>${meter(run.durationMs, longestMs)}
      <span class="number">${grouped(rowsIn(run))}</span>${meter(rowsIn(run), mostRows)}</summary>${runDetail(run, flags)}</details>`,
  );
  return markup`<section id="runs"><div class="bar"><h2>Runs</h2></div><div class="card list">
    ${
      history.length === 0
        ? markup`<p class="quiet">Nothing has run here yet.</p>`
        : markup`<div class="run heading"><span>Started</span><span>Outcome</span><span>What</span><span class="number">Took</span><span></span><span class="number">Rows</span></div>${runs}`
    }</div></section>`;
}

function runDetail(run: RunSummary, flags: readonly string[]): Markup {
  const failed = ({ status }: ModelSummary) => Number(status === 'failed');
  const shown = run.models
    .toSorted((a, b) => failed(b) - failed(a) || b.durationMs - a.durationMs)
    .slice(0, MODELS_SHOWN_MAX);
  const trouble = [...(run.cause === null ? [] : [run.cause]), ...failureLines(run)];
  const hidden = run.models.length - shown.length;
  return markup`<div class="inside"><p class="quiet">${run.id}</p>
    ${trouble.length > 0 && markup`<pre class="error">${trouble.join('\n')}</pre>`}
    ${run.status === 'failed' && nextSteps(run).map(({ purpose, words }) => markup`<p>To ${purpose}: <code>${commandLine(flags, ...words)}</code></p>`)}
    <table>${shown.map(
      ({
        name,
        status,
        written,
        durationMs,
        rows,
      }) => markup`<tr><td>${modelLink(name)}</td><td>${outcomeBadge(status)}</td>
        <td class="quiet">${written.length > 0 && 'wrote '}${written.slice(0, 2).map(shortRange).join(', ')}${written.length > 2 && ` and ${written.length - 2} more`}</td>
        <td class="number">${describeDuration(durationMs)}</td><td class="number">${counted(rows, 'row')}</td></tr>`,
    )}</table>${hidden > 0 && markup`<p class="quiet">and ${counted(hidden, 'quicker model')}</p>`}</div>`;
}
