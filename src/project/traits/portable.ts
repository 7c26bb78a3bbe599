import type { InputName } from '../../manifest/build.js';
import { foldName, quoteText } from '../../sql-text/quoting.js';
import {
  indexOfStandIn,
  inputOf,
  type Literal,
  placeholderOf,
} from '../../analysis/proofs/reach/claim.js';
import { STAND_INS, standInFor } from '../../analysis/proofs/reach/claim.js';
import { isLiteral, type Word } from './words.js';

/** What a string says, spelt as it is between single quotes. */
const contentOf = (text: string): string => {
  if (text.startsWith('$$')) return quoteText(text.slice(2, -2)).slice(1, -1);
  return text.startsWith("'") ? text.slice(1, -1) : text;
};

/** Writes queries with stand-ins for their tables and literals, and puts those back in an answer. */
export class Portable {
  readonly #tables: InputName[] = [];
  readonly #words: Word[] = [];
  readonly #indexes = new Map<string, number>();
  /** A table keeps its name only if some column is qualified by it. */
  readonly #qualifiers = new Set<string>();

  /** `texts` are all that will be printed. */
  constructor(texts: readonly (readonly Word[])[]) {
    for (const words of texts) {
      for (const [at, word] of words.entries()) {
        if (words[at + 1]?.text === '.') this.#qualifiers.add(foldName(word.text));
      }
    }
  }

  /** The dotted name of an input whose table is called `name`, exactly. */
  pathOf(input: InputName | 'this', name: string): [string, string] {
    const kept = this.#qualifiers.has(name) ? name : 'TIDEMARK_TABLE';
    if (input === 'this') return [placeholderOf(input), kept];
    if (!this.#tables.includes(input)) this.#tables.push(input);
    return [placeholderOf(this.#tables.indexOf(input)), kept];
  }

  print(words: readonly Word[]): string {
    const texts = words.map((word, at) => {
      const text = this.#printWord(word, words[at - 1]);
      return word.followsSpace ? ` ${text}` : text;
    });
    return texts.join('');
  }

  /** `withValues` is for a model whose batch filter will be evaluated. */
  listLiterals(withValues: boolean): Literal[] {
    return this.#words.map(({ text, mark }) => {
      const origin = mark?.origin ?? 'fixed';
      const value = contentOf(mark?.origin === 'batch' ? mark.other : text);
      return withValues ? { origin, value } : { origin };
    });
  }

  /** What `known` says of the inputs that have been printed, by the names that the analysis knows. */
  describeInputs<T>(known: ReadonlyMap<InputName, T>): Record<InputName, T> | undefined {
    const entries = this.#tables.flatMap((input, index) => {
      const value = known.get(input);
      return value ? [[inputOf(placeholderOf(index)), value] as const] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  varAt(index: number): string | undefined {
    return this.#words[index]?.mark?.varName;
  }

  restore<Answer>(answer: Answer): Answer {
    const json = JSON.stringify(answer)
      .replace(/"source:TIDEMARK_(\d+)"/g, (text, index: string) => {
        const input = this.#tables[Number(index)];
        return input === undefined ? text : JSON.stringify(input);
      })
      .replace(STAND_INS, (standIn) => {
        const word = this.#words[indexOfStandIn(standIn)];
        return word ? JSON.stringify(contentOf(word.text)).slice(1, -1) : standIn;
      });
    return JSON.parse(json) as Answer;
  }

  #printWord(word: Word, before: Word | undefined): string {
    if (word.table) {
      const [placeholder, name] = this.pathOf(word.table, foldName(word.text));
      return `${placeholder}."${name.replaceAll('"', '""')}"`;
    }
    if (!isLiteral(word) || !(word.mark ?? isIncidental(word, before))) return word.text;
    const key = `${word.mark?.origin ?? ''} ${word.mark?.varName ?? ''} ${word.text}`;
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.#words.push(word) - 1);
    const standIn = standInFor(this.#indexes.get(key) ?? 0);
    return word.kind === 'string' ? `'${standIn}'` : standIn;
  }
}

/** Its value means nothing to the analysis, as a position in GROUP BY or a date part does. */
function isIncidental({ kind, text }: Word, before: Word | undefined): boolean {
  if (kind === 'string') return text.match(STAND_INS) !== null;
  const isCompared = /^(<|>|<=|>=|=|<>|!=)$/.test(before?.text ?? '');
  return Number(text) >= (isCompared ? 2 : 1000);
}
