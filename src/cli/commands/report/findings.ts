import type { Advice } from '../advise/findings.js';
import type { Lateness } from '../lateness/measure.js';
import { barLabel, describeExposure, signed } from '../lateness/text.js';
import { counted } from '../../output/print.js';
import { badge, grouped, type Markup, markup, meter, modelLink } from './markup.js';

export function latenessSection(sources: readonly Lateness[] | null): Markup {
  const none = sources
    ? 'No source was measured. One needs an event_time and a loaded_at_field.'
    : 'Not measured: the warehouse was not asked.';
  return markup`<section id="lateness"><div class="bar"><h2>Lateness</h2><span class="quiet">load time less event time</span></div>
    ${sources?.length ? markup`<div class="cards">${sources.map(latenessCard)}</div>` : markup`<p class="card quiet">${none}</p>`}</section>`;
}

function latenessCard({
  source,
  rows,
  medianMs,
  p99Ms,
  maxMs,
  histogram,
  recommendedLookbackMs,
  models,
}: Lateness): Markup {
  if (rows === 0)
    return markup`<div class="card"><h3>${source}</h3><p class="quiet">No row has both times.</p></div>`;
  const tallest = Math.max(...histogram.map((bar) => bar.rows));
  return markup`<div class="card"><h3>${source}</h3>
    <p class="quiet">${counted(rows, 'row')} · median ${signed(medianMs)} · 99% ${signed(p99Ms)} · at most ${signed(maxMs)}</p>
    <table class="histogram">${histogram.map(
      (bar) =>
        markup`<tr><td>${barLabel(bar)}</td><td class="number">${grouped(bar.rows)}</td><td>${meter(bar.rows, tallest)}</td></tr>`,
    )}</table>
    <p>Recommended lookback: <b>${signed(recommendedLookbackMs)}</b></p>
    ${models.map((model) => markup`<p>${modelLink(model.name)} <span class="quiet">${model.setting}: ${describeExposure(model)}</span></p>`)}</div>`;
}

export function adviceSection(advice: Advice | null): Markup {
  const { findings = [], unchecked = [] } = advice ?? {};
  const items = findings
    .toSorted((a, b) => Number(a.level === 'note') - Number(b.level === 'note'))
    .map(
      ({ level, rule, model, file, line, message, cost, fix, rewrite }) => markup`<details>
        <summary class="finding"><span>${badge(level === 'warning' ? 'stale' : 'missing', level)}</span><span><b>${model}</b> ${message}</span></summary>
        <div class="inside"><p class="quiet">${file}:${line} · ${rule}</p><p><b>Why.</b> ${cost}</p><p><b>Fix.</b> ${fix}</p>
        ${rewrite?.upstream && markup`<p>A new model, ${rewrite.upstream.name}:</p><pre>${rewrite.upstream.sql}</pre>`}
        ${rewrite && markup`<p>The same rows:</p><pre>${rewrite.sql}</pre>`}</div></details>`,
    );
  return markup`<section id="advice"><div class="bar"><h2>Advice</h2></div><div class="card list">
    ${items.length > 0 ? items : markup`<p class="quiet">${advice ? `Nothing found in ${counted(advice.models.length, 'model')}.` : 'Not checked.'}</p>`}
    ${unchecked.map(({ model, what, reason }) => markup`<p class="quiet">Not checked (${model ?? 'all models'}, ${what}): ${reason}</p>`)}</div></section>`;
}
