// A rendered query as words, in which its tables and the origins of its literals are known.
import type { InputName } from '../../manifest/build.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { isCode, type Token, tokenize } from '../../sql-text/lexer.js';
import { foldName, type Relation } from '../../sql-text/quoting.js';
import type { RenderedQuery } from '../../render/query.js';
import type { Literal } from '../../analysis/proofs/reach/claim.js';
import { inputNamed, resolveSeed } from './lineage.js';

export interface Word {
  readonly kind: Token['kind'];
  /** For a table, the last part of its name. */
  readonly text: string;
  readonly followsSpace: boolean;
  readonly table?: InputName | 'this';
  readonly mark?: Mark;
}

/** A literal that changes when something other than the model's text does. */
export interface Mark {
  readonly origin: Literal['origin'];
  readonly varName?: string;
  /** What the literal became then. */
  readonly other: string;
}

const isName = (word: Word | undefined): boolean =>
  word?.kind === 'word' || word?.kind === 'quoted';

export const isLiteral = ({ kind }: Word): boolean => kind === 'string' || kind === 'number';

export function splitWords(sql: string): Word[] {
  const words: Word[] = [];
  let followsSpace = false;
  for (const token of tokenize(sql)) {
    if (isCode(token)) words.push({ kind: token.kind, text: token.text, followsSpace });
    followsSpace = !isCode(token);
  }
  return words;
}

/** The exact parts of the dotted name that starts at `start`, up to three. */
export function readName(words: readonly Word[], start: number): string[] {
  const parts: string[] = [];
  for (let at = start; parts.length < 3 && isName(words[at]); at += 2) {
    parts.push(foldName(words[at]?.text ?? ''));
    if (words[at + 1]?.text !== '.') break;
  }
  return parts;
}

export const namesRelation = (parts: readonly string[], relation: Relation): boolean =>
  parts.length > 0 &&
  [relation.database, relation.schema, relation.name]
    .slice(-parts.length)
    .every((part, index) => part === parts[index]);

/** Each name of an input, or of the model's own table, becomes one word. */
export function readWords(
  manifest: Manifest,
  model: Model,
  { sql, reading }: RenderedQuery,
): Word[] {
  const known = [...new Set(reading.names.values())].flatMap((name) => {
    const input = name === 'this' ? model : inputNamed(manifest, name);
    const table = name === 'this' ? name : resolveSeed(manifest, name);
    return input ? { table, relation: input.relation } : [];
  });
  known.push({ table: 'this', relation: model.relation });
  const plain = splitWords(sql);
  const isTable = (at: number, parts: readonly string[]) => {
    if (parts.length === 3) return true;
    if (!/^(from|join)$/i.test(plain[at - 1]?.text ?? '')) return false;
    // Only a MODEL-style query names an input by one word, and that may be a CTE's.
    const isCte = (word: Word, index: number) =>
      plain[index + 2]?.text === '(' && foldName(word.text) === parts[0];
    return parts.length === 2 || (model.code.body.style !== 'jinja' && !plain.some(isCte));
  };
  const words: Word[] = [];
  for (let at = 0, word = plain[0]; word; word = plain[++at]) {
    const mayStart = isName(word) && plain[at - 1]?.text !== '.';
    const parts = mayStart ? readName(plain, at) : [];
    const found = known.find(({ relation }) => namesRelation(parts, relation));
    if (!found || !isTable(at, parts)) {
      words.push(word);
      continue;
    }
    at += 2 * (parts.length - 1);
    const last = { ...word, text: plain[at]?.text ?? '' };
    // Before a column, the table's own name is enough.
    words.push(plain[at + 1]?.text === '.' ? last : { ...last, table: found.table });
  }
  return words;
}

export const haveSameText = (a: readonly Word[], b: readonly Word[]): boolean =>
  a === b || (a.length === b.length && a.every(({ text }, at) => text === b[at]?.text));

/** Marks the literals that differ in `other`. Undefined when anything else does. */
export function markDifferences(
  words: readonly Word[],
  other: readonly Word[] | undefined,
  mark: Omit<Mark, 'other'>,
): Word[] | undefined {
  if (other?.length !== words.length) return undefined;
  const marked: Word[] = [];
  for (const [at, word] of words.entries()) {
    const { text = '', kind } = other[at] ?? {};
    if (text === word.text) marked.push(word);
    else if (!isLiteral(word) || kind !== word.kind) return undefined;
    else marked.push(word.mark ? word : { ...word, mark: { ...mark, other: text } });
  }
  return marked;
}

export const readsOwnTable = (words: readonly Word[]): boolean =>
  words.some(({ table }) => table === 'this');
