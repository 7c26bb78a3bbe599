// YAML as PyYAML, which dbt uses, reads it.
import type * as Yaml from 'yaml';
import { isRecord } from '../../base/is-record.js';
import { createMapping, isTagged, listEntries } from '../../base/yaml-tags.js';
import {
  asDict,
  dateTimeValue,
  dateValue,
  Dict,
  float,
  fromJs,
  toJs,
  type Value,
  WholeFloat,
} from '../../template/index.js';

/** How many values a document may have once its aliases are expanded. */
const VALUES_MAX = 2_000_000;
const LEVELS_MAX = 100;
const TOO_DEEP = `it nests deeper than the limit of ${LEVELS_MAX} levels`;
type Library = Omit<typeof Yaml, 'default'>;

const DBT = {
  boolean: /^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  int: /^[-+]?(0[0-7_]*|0b[01_]+|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*)$/,
  float:
    /^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$|^[-+]?\.(inf|Inf|INF)$|^\.(nan|NaN|NAN)$/,
  date: /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,3})?Z?)?$/,
};
/** In other files `no`, `0123` and `12:30` are text, and `1e6` is a number. */
const PLAIN = {
  boolean: /^([Tt]rue|TRUE|[Ff]alse|FALSE)$/,
  int: /^[-+]?(0|0x[\da-fA-F]+|[1-9][\d_]*)$/,
  float: /^[-+]?(\d+\.\d*|\.\d+|[1-9]\d*(?=[eE]))([eE][-+]?\d+)?$/,
  date: undefined,
};

function readScalar(text: string, rules: typeof DBT | typeof PLAIN): unknown {
  if (/^(~|null|Null|NULL|)$/.test(text)) return null;
  if (rules.boolean.test(text)) return /^(t|y|on)/i.test(text);
  if (rules.date?.test(text) && !Number.isNaN(Date.parse(text))) return { $yaml: 'date', text };
  if (rules.float.test(text)) {
    const value = Number(text.replaceAll('_', '').replace(/\.inf/i, 'Infinity'));
    return value % 1 ? value : { $yaml: 'float', text: String(value) };
  }
  if (!rules.int.test(text)) return text;
  const parts = text
    .replace(/^[-+]|_/g, '')
    .replace(/^0(?=\d)/, '0o')
    .split(':');
  const value =
    parts.reduce((sum, part) => sum * 60n + BigInt(part), 0n) * (text[0] === '-' ? -1n : 1n);
  return Number.isSafeInteger(Number(value))
    ? Number(value)
    : { $yaml: 'int', text: String(value) };
}

/** Scalars stay text. Depth is checked first: running out of stack later can end the process. */
export function parseDocuments(yaml: Library, text: string, isDbt: boolean) {
  const lines = new yaml.LineCounter();
  const parser = new yaml.Parser(lines.addNewLine);
  lines.addNewLine(0);
  const tokens = [];
  for (const lexeme of new yaml.Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > 2 * LEVELS_MAX) throw new Error(TOO_DEEP);
  }
  const composer = new yaml.Composer({ schema: 'failsafe', uniqueKeys: !isDbt });
  const documents = [...composer.compose([...tokens, ...parser.end()], true)];
  const [error] = documents.flatMap(({ errors }) => errors);
  return { documents, error, lineAt: (offset: number) => lines.linePos(offset).line };
}

/** A document's data, with tags. */
export function readDocument(yaml: Library, document: Yaml.Document, isDbt: boolean): unknown {
  const targets = new Map<unknown, unknown>();
  let count = 0;
  function read(node: unknown, depth: number): unknown {
    if (++count > VALUES_MAX)
      throw new Error(`aliases expand past the limit of ${VALUES_MAX} values`);
    if (depth > LEVELS_MAX) throw new Error(TOO_DEEP);
    if (yaml.isAlias(node)) {
      if (!targets.has(node)) targets.set(node, node.resolve(document));
      if (!targets.get(node)) throw new Error(`no anchor is set for the alias *${node.source}`);
      return read(targets.get(node), depth);
    }
    if (yaml.isSeq(node)) return node.items.map((item) => read(item, depth + 1));
    if (yaml.isScalar(node)) {
      const isText = node.tag ? node.tag.endsWith(':str') : node.type !== 'PLAIN';
      return isText ? node.source : readScalar(node.source ?? '', isDbt ? DBT : PLAIN);
    }
    if (!yaml.isMap(node)) return null;
    const own = node.items.map(
      ({ key, value }) => [read(key, depth + 1), read(value, depth + 1)] as const,
    );
    // Merged keys come first, and of several merged mappings the earliest wins.
    const merged = own.flatMap(([key, value]) => (key === '<<' ? [value].flat().reverse() : []));
    return createMapping([...merged.flatMap(listEntries), ...own.filter(([key]) => key !== '<<')]);
  }
  return read(document.contents, 0);
}

/** Tagged data as a template's value. `onText` may evaluate its strings. */
export function fromYaml(data: unknown, onText: (text: string) => Value = (text) => text): Value {
  if (typeof data === 'string') return onText(data);
  if (Array.isArray(data)) return data.map((item) => fromYaml(item, onText));
  if (!isRecord(data)) return fromJs(data);
  if (!isTagged(data) || data.$yaml === 'dict')
    return new Dict(
      listEntries(data).map(([key, item]) => [fromYaml(key), fromYaml(item, onText)]),
    );
  const { $yaml: kind, text } = data;
  if (kind !== 'date') return kind === 'int' ? BigInt(text) : float(Number(text));
  if (text.length === 10) return dateValue(Date.parse(text));
  return dateTimeValue(Date.parse(text.replace(' ', 'T').replace(/Z?$/, 'Z')), {
    utc: text.endsWith('Z'),
  });
}

/** For `fromJs`: a template's value in place of each tag. Template values pass through. */
export function resolveTags(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(resolveTags);
  if (!isRecord(data) || Object.getPrototypeOf(data) !== Object.prototype) return data;
  if (isTagged(data)) return fromYaml(data);
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, resolveTags(item)]));
}

/** A template's value as data, with tags for its numbers and keys. */
export function toTagged(value: Value, depth = 0): unknown {
  if (typeof value === 'bigint') return { $yaml: 'int', text: String(value) };
  if (value instanceof WholeFloat) return { $yaml: 'float', text: String(value.value) };
  if (depth > LEVELS_MAX) return toJs(value);
  const inner = (item: Value) => toTagged(item, depth + 1);
  if (Array.isArray(value)) return value.map(inner);
  const entries = asDict(value)?.entries();
  return entries
    ? createMapping(entries.map(([key, item]) => [inner(key), inner(item)]))
    : toJs(value);
}
