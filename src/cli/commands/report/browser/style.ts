export const STYLE = String.raw`
:root {
  color-scheme: light dark;
  --page: #f4f6f8; --card: #fff; --ink: #17212b; --quiet: #586573; --line: #d9dfe6; --edge: #8794a3; --accent: #0b62c4;
  --done: #11694a; --stale: #835300; --failed: #c1272d; --running: #0a59b3; --missing: #525e6b;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f151b; --card: #18212a; --ink: #e4eaf0; --quiet: #9aa8b6; --line: #2d3945; --edge: #6b7a89; --accent: #74b3ff;
    --done: #55c79a; --stale: #e9b14d; --failed: #ff8585; --running: #74b3ff; --missing: #9aa8b6;
  }
}
.done { --tone: var(--done); } .stale { --tone: var(--stale); } .failed { --tone: var(--failed); }
.running { --tone: var(--running); } .missing, .plain { --tone: var(--missing); }
.badge, .cell, .node { --tint: color-mix(in srgb, var(--tone) 14%, var(--card)); }

* { box-sizing: border-box; print-color-adjust: exact; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, -apple-system, 'Segoe UI', sans-serif; }
header, main { max-width: 1400px; margin: auto; padding: 0 24px; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 6px 14px; padding-block: 16px 12px; }
main { padding-bottom: 40px; }
nav { margin-left: auto; display: flex; flex-wrap: wrap; gap: 0 16px; }
a { color: var(--accent); text-decoration: none; }
h1 { font-size: 22px; margin: 0; } h2 { font-size: 16px; margin: 0; } h3 { font-size: 15px; margin: 0; }
h1, h3, p, li, dt { overflow-wrap: anywhere; } h3 { scroll-margin: 24px; } h3:focus { outline: 0; }
#said { position: absolute; width: 1px; height: 1px; margin: 0; overflow: hidden; clip-path: inset(50%); }
h4, th, .heading { font-size: 12px; font-weight: 600; color: var(--quiet); text-align: left; }
h4 { margin: 14px 0 2px; } p { margin: 4px 0; }
code, pre { font: 12.5px/1.5 var(--mono); }
pre { margin: 8px 0; padding: 6px 10px; background: var(--page); white-space: pre-wrap; overflow-wrap: anywhere; border-radius: 4px; }
.error { border-left: 3px solid var(--failed); }
.wrong { color: var(--failed); } [aria-invalid='true'] { border-color: var(--failed); }
.description { white-space: pre-line; }
.quiet { color: var(--quiet); }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
button, input { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 5px; padding: 2px 9px; }
button { cursor: pointer; } [aria-disabled='true'] { opacity: 0.45; cursor: default; }
#near[aria-pressed='true'] { background: var(--accent); color: var(--card); }
.link { font: 12.5px var(--mono); overflow-wrap: break-word; }
.link:hover, p .link { text-decoration: underline; } td .link { color: inherit; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }

.bar { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; margin: 16px 0 7px; }
.bar h2 { margin-right: auto; } #filter { width: min(320px, 100%); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 12px 14px; min-width: 0; }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 12px; align-items: start; }
.split { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 12px; align-items: start; }
@media (max-width: 1000px) { .split { grid-template-columns: minmax(0, 1fr); } header, main { padding-inline: 12px; } }
.list { padding: 0; max-height: 560px; overflow: auto; } .list > p { padding: 6px 14px; }
table { width: 100%; border-collapse: collapse; } td, th { padding: 3px 10px 3px 0; }
.split .list :is(td, th) { padding: 6px 0 6px 12px; border-bottom: 1px solid var(--line); }
.split .list td:first-child { width: 45%; max-width: 0; }
.split .list :is(td, th):last-child { white-space: nowrap; padding-right: 10px; }
.list th, .heading { position: sticky; top: 0; z-index: 1; background: var(--card); }
tr[data-model] { cursor: pointer; } tr[data-model]:hover { background: var(--page); }
tr.chosen { background: color-mix(in srgb, var(--accent) 9%, var(--card)); } tr.chosen td:first-child { box-shadow: inset 3px 0 var(--accent); }
.badge { display: inline-block; margin-right: 4px; padding: 0 8px; border-radius: 10px; font-size: 12px; font-weight: 500; white-space: nowrap; color: var(--tone); background: var(--tint); }
.badge b { margin-right: 4px; } .badge.failed { background: var(--tone); color: var(--card); }
.input code { margin-right: 6px; }
.meter { display: block; min-width: 60px; height: 8px; } .meter i { display: block; height: 100%; border-radius: 2px; background: var(--accent); opacity: 0.7; }
.histogram { max-width: 640px; margin: 6px 0; } .histogram td { white-space: nowrap; padding-block: 1px; } .histogram td:last-child { width: 100%; }

.strip { display: flex; align-items: center; width: 90px; height: 16px; }
.fill { height: 10px; min-width: 4px; }
.fill.done { background: color-mix(in srgb, var(--tone) 50%, var(--card)); }
.fill.stale { background: repeating-linear-gradient(135deg, var(--tone) 0 2px, transparent 2px 4px); }
.fill.running { background: repeating-linear-gradient(0deg, var(--tone) 0 2px, transparent 2px 4px); }
.fill.missing { border: 1px dashed var(--tone); } .fill.failed { background: var(--tone); height: 16px; }
.legend, .legend span { display: flex; align-items: center; gap: 5px; font-size: 12px; color: var(--quiet); }
.legend span { margin-right: 8px; } .legend i { width: 14px; } .legend .failed { width: 6px; }

.canvas { display: flex; padding: 0; height: clamp(120px, var(--height), 380px); overflow: auto; user-select: none; }
.canvas svg { flex: none; margin: auto; cursor: grab; }
.edge { fill: none; stroke: var(--edge); stroke-width: 1.3; marker-end: url(#arrow); } marker { fill: var(--edge); }
.node rect { fill: var(--tint); stroke: var(--tone); } .node { cursor: pointer; }
.node.plain rect { fill: var(--page); stroke: var(--edge); } .node.missing rect { fill: var(--card); stroke-dasharray: 4 3; }
.node.failed rect { stroke-width: 2; } .node.chosen rect { stroke-width: 3; }
.name { font: 12px var(--mono); fill: var(--ink); } .note { font-size: 11px; fill: var(--quiet); }
.glyph { fill: var(--tone); font-weight: 700; text-anchor: middle; }
.node.apart:not(.failed) { opacity: 0.55; } .edge.apart { opacity: 0.18; } .away { display: none; }

.calendar { margin-top: 6px; user-select: none; -webkit-user-select: none; }
/* A finger that moves sideways chooses, and one that moves up or down scrolls. */
.grid { touch-action: pan-y pinch-zoom; }
.line { display: grid; grid-template-columns: max-content repeat(var(--columns), minmax(0, 34px)); gap: 2px; margin-bottom: 2px; align-items: center; }
.line > span { font: 11px var(--mono); color: var(--quiet); padding-right: 6px; }
.cell { height: 21px; padding: 0; border: 0; border-radius: 3px; font-size: 10px; color: var(--tone); background: var(--tint); }
.cell[data-glyph] { font-size: 0; } .cell[data-glyph]::after { content: attr(data-glyph); font-size: 13px; line-height: 1; font-weight: 700; }
.cell.stale, .cell.running { border: 1px solid var(--tone); } .cell.missing { border: 1px dashed var(--tone); background: none; font-size: 9px; }
.cell.failed { background: var(--tone); color: var(--card); }
.cell.outside { background: none; } .cell[aria-pressed='true'] { box-shadow: 0 0 0 2px var(--ink); }
.pager { display: flex; gap: 6px; }
.ranges button { border: 0; padding: 0; margin: 2px 0; }
.ends { display: flex; gap: 6px 12px; margin: 6px 0; color: var(--quiet); }
.ends input { width: 160px; font: 12.5px/1.5 var(--mono); color: var(--ink); }
.paste { display: flex; flex: 1; min-width: 0; align-items: center; gap: 8px; margin: 3px 0; padding: 3px 3px 3px 10px; border-radius: 6px; background: var(--page); }
.paste code { flex: 1; min-width: 0; font-size: 12px; overflow-wrap: anywhere; } .copy { min-width: 70px; font-size: 12px; }
.console { display: flex; align-items: center; gap: 8px; font-size: 12px; }
.fixes, .doubt { margin: 8px 0; padding-left: 10px; border-left: 3px solid var(--accent); } .doubt { border-color: var(--stale); }
.more > summary { padding: 3px 0; color: var(--accent); } .reasons, .tests { margin: 2px 0; padding-left: 18px; }
.neighbours { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 16px; }
.columns { margin: 0; } .columns dd { margin: 0; } .columns p { margin: 0; } .columns .link { margin-right: 6px; }
.columns > div { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); gap: 0 12px; padding: 4px 0; border-top: 1px solid var(--line); }

.list > details { border-top: 1px solid var(--line); } .list > details:first-child { border: 0; }
summary { cursor: pointer; } .list summary:hover { background: var(--page); }
.run, .finding { display: grid; gap: 12px; align-items: center; padding: 6px 14px; overflow-wrap: anywhere; }
.run { grid-template-columns: 130px 115px minmax(0, 3fr) 60px 1fr 80px 1fr; } .finding { grid-template-columns: 90px minmax(0, 1fr); }
.inside { padding: 0 14px 10px 28px; }

@media (max-width: 700px) {
  .roomy, .run .meter { display: none; } nav { margin-left: 0; } nav a { padding-block: 8px; }
  button, input, .more > summary { min-height: 36px; } input, .ends input { font-size: 16px; } #filter { width: 100%; }
  .card { padding-inline: 10px; } .list, .canvas { padding: 0; } #model-list { max-height: 300px; }
  .split .list td:first-child { width: 62%; } .split .list :is(td, th) { padding-block: 9px; }
  .canvas { height: clamp(120px, var(--height), 220px); }
  .line { grid-template-columns: repeat(var(--wrapped), minmax(0, 1fr)); gap: 3px; margin-bottom: 8px; }
  .line > span { grid-column: 1 / -1; } .cell, .cell.missing, .cell[data-glyph] { height: 40px; font-size: 13px; }
  .cell[data-glyph]::after { margin-left: 3px; } .cell.outside { height: 0; }
  .ends label { flex: 1; min-width: 0; } .ends input { width: 100%; }
  .neighbours, .columns > div { grid-template-columns: minmax(0, 1fr); } .neighbours p, .inside > p, .columns p { line-height: 26px; }
  .run { grid-template-columns: auto auto minmax(0, 1fr); gap: 2px 10px; } .run .what { grid-area: 2 / 1 / 3 / -1; }
  .finding { grid-template-columns: minmax(0, 1fr); gap: 2px; } .inside { padding-left: 14px; }
  .histogram td { white-space: normal; } .histogram td:last-child { width: 30%; }
}
`;
