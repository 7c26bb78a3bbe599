import { createHash } from 'node:crypto';
import type { Manifest } from '../../../manifest/manifest.js';
import { type Health, HEALTHS } from '../status/coverage.js';
import type { PipelineStatus } from '../status/pipelines.js';
import { ago, besideInputs } from '../status/text.js';
import { CALENDAR_SCRIPT } from './calendar-script.js';
import { adviceSection, latenessSection } from './findings.js';
import type { Report } from './gather.js';
import { lineageSection } from './lineage.js';
import { badge, Markup, markup, minuteOf } from './markup.js';
import { modelsSection } from './models.js';
import { PAGE_SCRIPT } from './page-script.js';
import { runsSection } from './runs.js';
import { STYLE } from './style.js';

const SECTIONS = ['Lineage', 'Models', 'Runs', 'Lateness', 'Advice'];
const INPUTS_SHOWN_MAX = 8;

const LOOKS: Readonly<Record<PipelineStatus['state'], Health>> = {
  failed: 'failed',
  running: 'running',
  paused: 'stale',
  due: 'stale',
  waiting: 'missing',
  manual: 'missing',
};

/** One file that loads nothing. Its policy lets no script run but its own. */
export function reportPage(manifest: Manifest, report: Report, flags: readonly string[]): string {
  const script = `'use strict';${CALENDAR_SCRIPT}${PAGE_SCRIPT}`;
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`;
  const { environment, at, models, pipelines, warnings } = report;
  const totals = HEALTHS.map((health) => {
    const count = models.filter((model) => model.health === health).length;
    return count > 0 && badge(health, `${count} ${health}`);
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${manifest.name} · ${environment} · Tidemark</title><style>${new Markup(STYLE)}</style></head>
<body><header><h1>${manifest.name}</h1><span class="quiet">${environment} · ${minuteOf(at)} UTC</span><span>${totals}</span>
  <nav>${SECTIONS.map((name) => markup`<a href="#${name.toLowerCase()}">${name}</a>`)}</nav></header>
<main>${warnings.map((text) => markup`<pre class="error">${text}</pre>`)}
  <section class="cards" aria-label="Pipelines">${pipelines.map((pipeline) => pipelineCard(pipeline, at))}</section>
  ${lineageSection(manifest, new Map(models.map((model) => [model.name, model])))}
  ${modelsSection(manifest, report, flags)}
  ${runsSection(report.history, flags)}
  ${latenessSection(report.lateness)}
  ${adviceSection(report.advice)}
</main><script>${new Markup(script)}</script></body></html>
`.text;
}

function pipelineCard(
  { name, state, reasons, inputs, lastSuccessAt, pastDeadline }: PipelineStatus,
  at: string,
): Markup {
  const shown = inputs
    .toSorted((a, b) => Number(a.freshness === 'fresh') - Number(b.freshness === 'fresh'))
    .slice(0, INPUTS_SHOWN_MAX);
  return markup`<div class="card"><h3><span class="quiet">pipeline</span> ${name} ${badge(LOOKS[state], state)}${pastDeadline && badge('failed', 'past its deadline')}</h3>
    <p class="quiet">${lastSuccessAt === null ? 'It has never succeeded.' : `It last succeeded ${ago(lastSuccessAt, at)}.`} ${besideInputs(reasons).map((reason) => `It ${reason}. `)}</p>
    <ul class="inputs">${shown.map(
      ({
        asset,
        freshness,
        updatedAt,
      }) => markup`<li>${badge(freshness === 'fresh' ? 'done' : freshness === 'expired' ? 'stale' : 'missing', freshness)}<code>${asset}</code>
        <span class="quiet">${updatedAt === null ? 'never updated' : `updated ${ago(updatedAt, at)}`}</span></li>`,
    )}${inputs.length > shown.length && markup`<li class="quiet">and ${inputs.length - shown.length} more</li>`}</ul></div>`;
}
