import { createHash } from 'node:crypto';
import type { Manifest } from '../../../manifest/manifest.js';
import { HEALTHS } from '../status/coverage.js';
import type { ModelStatus } from '../status/models.js';
import { BASICS_SCRIPT } from './browser/basics.js';
import { CALENDAR_SCRIPT } from './browser/calendar.js';
import { CHOOSING_SCRIPT } from './browser/choosing.js';
import { GRAPH_SCRIPT } from './browser/graph.js';
import { RANGE_SCRIPT } from './browser/range.js';
import { STYLE } from './browser/style.js';
import { DOUBT_LOOKS } from './doubts.js';
import { adviceSection, latenessSection } from './findings.js';
import type { Background } from './gather.js';
import { lineageSection } from './lineage.js';
import { badge, Markup, markup, minuteOf } from './markup.js';
import { modelsSection } from './models.js';
import { pipelineCard } from './pipelines.js';
import { runsSection } from './runs.js';

const SECTIONS = ['Lineage', 'Models', 'Runs', 'Lateness', 'Advice'];
const SCRIPT = `'use strict';${BASICS_SCRIPT}${CALENDAR_SCRIPT}${RANGE_SCRIPT}${GRAPH_SCRIPT}${CHOOSING_SCRIPT}`;

/** One file that loads nothing. Its policy lets no script run but its own. */
export function reportPage(manifest: Manifest, background: Background): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`;
  const { report, entries, explanations, place } = background;
  const { environment, at, models, warnings } = report;
  const cards = manifest.pipelines.map((pipeline, index) => {
    const status = report.pipelines[index];
    const reasons = explanations.pipelines.get(pipeline.name) ?? [];
    return status && pipelineCard(pipeline, status, { at, reasons, place });
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${manifest.name} · ${environment} · Tidemark</title><style>${new Markup(STYLE)}</style></head>
<body><header><h1>${manifest.name}</h1><span class="quiet">${environment} · ${minuteOf(at)} UTC</span><span>${totals(models)}</span>
  <nav>${SECTIONS.map((name) => markup`<a href="#${name.toLowerCase()}">${name}</a>`)}</nav></header>
<main>${warnings.map((text) => markup`<pre class="error">${text}</pre>`)}
  ${cards.length > 0 && markup`<section><div class="bar"><h2>Pipelines</h2></div><div class="cards">${cards}</div></section>`}
  ${lineageSection(entries)}
  ${modelsSection(background)}
  ${runsSection(report.history, place)}
  ${latenessSection(report.lateness)}
  ${adviceSection(report.advice)}
  <p id="said" role="status"></p>
</main><script>${new Markup(SCRIPT)}</script></body></html>
`.text;
}

function totals(models: readonly ModelStatus[]): Markup {
  const byHealth = HEALTHS.map((health) => {
    const count = models.filter((model) => model.health === health).length;
    return count > 0 && badge(health, `${count} ${health}`);
  });
  const byDoubt = (['suspect', 'unchecked'] as const).map((level) => {
    const count = models.filter(({ doubts }) => doubts.some((it) => it.level === level)).length;
    return count > 0 && badge(DOUBT_LOOKS[level], `${count} ${level}`);
  });
  return markup`${byHealth}${byDoubt}`;
}
