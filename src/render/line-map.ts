import type { Model } from '../manifest/manifest.js';

/**
 * The line of the model's file that gave `line` (from 1) of its rendered `sql`. Lines are aligned
 * by their literal text. A line that a macro or an inlined parent wrote maps to the nearest line
 * with Jinja on it after the last literal one.
 */
export function lineInFile(model: Model, sql: string, line: number): number {
  const { body } = model.code;
  if (!('template' in body)) return 1;
  const source = body.template.text
    .replace(/\{\{[^]*?\}\}|\{%[^]*?%\}|\{#[^]*?#\}/g, (tag) =>
      tag.replace(/[^\n]+/g, tag.startsWith('{{') ? '\0' : ' '),
    )
    .split('\n')
    .map((text) => ({ calls: text.includes('\0'), pieces: piecesOf(text) }));
  const rendered = sql.split('\n').map((text) => text.trim());
  const matches = (at: number, from: number) => holds(rendered[at], source[from]?.pieces);
  const aligned = align(rendered.length, source.length, matches);
  const before = aligned.slice(0, line).findLast((index) => index !== undefined) ?? -1;
  const after = aligned.slice(line).find((index) => index !== undefined) ?? source.length;
  const found =
    aligned[line - 1] ??
    // A loop repeats lines that were aligned with an earlier turn, or a later one.
    [
      source.findLastIndex((_, index) => index <= before && matches(line - 1, index)),
      source.findIndex((_, index) => index > before && matches(line - 1, index)),
      source.findIndex(({ calls }, index) => calls && index > before && index < after),
    ].find((index) => index >= 0);
  return body.template.line + (found ?? Math.max(before, 0));
}

const piecesOf = (text: string): string[] =>
  text
    .split('\0')
    .map((piece) => piece.trim().replace(/;$/, ''))
    .filter((piece) => piece !== '');

function holds(line: string | undefined, pieces: readonly string[] | undefined): boolean {
  if (line === undefined || !pieces?.length) return false;
  let from = 0;
  for (const piece of pieces) {
    const at = line.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return true;
}

/** The longest run of matches that keeps both orders: for each rendered line, its source line. */
function align(
  renderedCount: number,
  sourceCount: number,
  matches: (at: number, from: number) => boolean,
): (number | undefined)[] {
  const width = sourceCount + 1;
  const best = new Uint32Array((renderedCount + 1) * width);
  const score = (at: number, from: number) => best[at * width + from] ?? 0;
  for (let at = renderedCount - 1; at >= 0; at--) {
    for (let from = sourceCount - 1; from >= 0; from--) {
      best[at * width + from] = matches(at, from)
        ? score(at + 1, from + 1) + 1
        : Math.max(score(at + 1, from), score(at, from + 1));
    }
  }
  const aligned = new Array<number | undefined>(renderedCount).fill(undefined);
  for (let at = 0, from = 0; at < renderedCount && from < sourceCount;) {
    if (matches(at, from)) aligned[at++] = from++;
    else if (score(at + 1, from) >= score(at, from + 1)) at++;
    else from++;
  }
  return aligned;
}
