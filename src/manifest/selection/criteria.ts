import { InputError } from '../../base/errors.js';

export const INDIRECT_SELECTIONS = ['eager', 'cautious', 'buildable', 'empty'] as const;

/** Which tests come with a selected model: all that read it, those that read nothing else, and so on. */
export type IndirectSelection = (typeof INDIRECT_SELECTIONS)[number];

/** One term of a selector, such as `2+tag:nightly+`. */
export interface Criterion {
  readonly method: string;
  readonly value: string;
  /** How many steps to go toward parents, and toward children. */
  readonly up: number | 'all';
  readonly down: number | 'all';
  /** `@`: with its descendants, and all that they need. */
  readonly withNeeds: boolean;
  readonly indirect?: IndirectSelection | undefined;
}

export type SelectorTree =
  | Criterion
  | { readonly union: readonly SelectorTree[] }
  | { readonly intersection: readonly SelectorTree[] }
  | { readonly from: SelectorTree; readonly without: SelectorTree };

/** An entry of `selectors.yml`. */
export interface NamedSelector {
  readonly name: string;
  /** It applies to a command that selects nothing itself. */
  readonly isDefault: boolean;
  readonly tree: SelectorTree;
}

export const splitWords = (selectors: readonly string[]): string[] =>
  selectors.flatMap((text) => text.split(/\s+/)).filter((word) => word !== '');

/** Spaces unite, and commas intersect. */
export const parseSelectors = (selectors: readonly string[]): SelectorTree => ({
  union: splitWords(selectors).map((word) => ({
    intersection: word.split(',').map(parseCriterion),
  })),
});

export function parseCriterion(term: string): Criterion {
  const parts = /^(?:(@)|(\d{0,4})(\+))?(?:([\w.]+):)?([^+@]+)(?:(\+)(\d{0,4}))?$/.exec(
    // The one value with a plus in it.
    term.replace('delete+insert', 'delete?insert'),
  );
  if (!parts) {
    throw new InputError(`"${term}" is not a selector`, {
      hint: 'write a name, +name, name+, 2+name, @name, tag:NAME, path:FOLDER or source:NAME+',
    });
  }
  const [, at, upSteps, up, method, value = '', down, downSteps] = parts;
  return {
    method: method ?? impliedMethod(value),
    value,
    up: countSteps(up, upSteps),
    down: countSteps(down, downSteps),
    withNeeds: at !== undefined,
  };
}

function countSteps(plus: string | undefined, digits: string | undefined): number | 'all' {
  if (plus === undefined) return 0;
  return digits ? Number(digits) : 'all';
}

function impliedMethod(value: string): string {
  if (/[/\\]/.test(value)) return 'path';
  return /\.(sql|csv|py|ts)$/i.test(value) ? 'file' : 'fqn';
}

export function listCriteria(tree: SelectorTree): Criterion[] {
  if ('method' in tree) return [tree];
  if ('from' in tree) return [tree.from, tree.without].flatMap(listCriteria);
  return ('union' in tree ? tree.union : tree.intersection).flatMap(listCriteria);
}
