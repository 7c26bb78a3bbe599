import { counted } from '../../output/print.js';
import type { Health } from '../status/coverage.js';

/** Text that is already HTML. Anything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

function textOf(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === 'string' || typeof part === 'number')
    return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return part ? part.map(textOf).join('') : '';
}

export const markup = (strings: TemplateStringsArray, ...parts: readonly Part[]): Markup =>
  new Markup(strings.map((text, at) => text + textOf(parts[at])).join(''));

/** Each state has a shape of its own, so that none depends on colour. */
export const GLYPHS: Readonly<Record<Health, string>> = {
  done: '✓',
  stale: '~',
  failed: '✕',
  running: '›',
  missing: '○',
};

export const badge = (health: Health, label: string = health): Markup =>
  markup`<span class="badge ${health}"><b aria-hidden="true">${GLYPHS[health]}</b>${label}</span>`;

/** A bar for a figure that is printed beside it. */
export const meter = (value: number, most: number): Markup =>
  markup`<span class="meter"><i style="width:${value > 0 ? Math.max(2, (100 * value) / most).toFixed(1) : 0}%"></i></span>`;

/** A name may wrap after its dots and underscores. */
export const modelLink = (label: string, key = label): Markup =>
  markup`<a class="link" href="#model=${encodeURIComponent(key)}" data-model="${key}">${label.split(/(?<=[._])/).map((part, at) => markup`${at > 0 && markup`<wbr>`}${part}`)}</a>`;

/** The first few items, and the rest behind a line that opens them. */
export function folded(
  items: readonly Markup[],
  shownMax: number,
  one: string,
  many = `${one}s`,
): Markup {
  const rest = items.slice(shownMax);
  const label = counted(rest.length, `more ${one}`, `more ${many}`);
  return markup`${items.slice(0, shownMax)}${rest.length > 0 && markup`<details class="more"><summary>${label}</summary>${rest}</details>`}`;
}

export const grouped = (count: number): string => count.toLocaleString('en-US');

/** To the minute, in UTC. */
export const minuteOf = (instant: string): string => instant.slice(0, 16).replace('T', ' ');
