import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type ScalarTag,
} from 'yaml';
import { InputError, messageOf } from '../../base/errors.js';
import { readTextFile } from '../../data-files/text-file.js';
import { withStandardContinuations } from './yaml-continuations.js';

export const YAML_CHARACTERS_MAX = 8 * 1024 * 1024;
/** How many values a document may have once its aliases are expanded. */
export const YAML_VALUES_MAX = 2_000_000;
const DEPTH_MAX = 100;

export interface YamlFile {
  /** `null` for an empty document. */
  readonly value: unknown;
  /** The line of the key or item at `path`, or of the nearest one above it that exists. */
  readonly lineOf: (path: readonly PropertyKey[]) => number | undefined;
}

export interface YamlOptions {
  /**
   * Read as dbt does: `yes`, `no`, `on` and `off` are booleans, a repeated key's last value wins,
   * and a quoted string or a `[list]` may go on at any indent.
   */
  readonly dbt?: boolean;
}

const WORD_BOOLEAN: ScalarTag = {
  tag: 'tag:yaml.org,2002:bool',
  default: true,
  test: /^(?:[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  resolve: (text) => /^(yes|on)$/i.test(text),
};

export const readYamlFile = (path: string, file = path, options: YamlOptions = {}): YamlFile =>
  parseYaml(readTextFile(path, file), file, options);

export function parseYaml(written: string, file: string, options: YamlOptions = {}): YamlFile {
  const refuse = (message: string, hint: string, line?: number) =>
    new InputError(message, { hint, at: { file, line } });
  if (written.length > YAML_CHARACTERS_MAX) {
    throw refuse(`the YAML is over the limit of ${YAML_CHARACTERS_MAX >> 20} MiB`, 'split it');
  }
  // Text pasted from a web page often has no-break spaces in its indents and after its keys.
  const text = written.replace(/^[ \u00a0-]*(?:[\w+-]+:[ \u00a0]+)?/gm, (start) =>
    start.replaceAll('\u00a0', ' '),
  );
  const strict = documentsIn(text, options);
  const lenient =
    strict.error && options.dbt && documentsIn(withStandardContinuations(text), options);
  const { documents, error, lineAt } = lenient && !lenient.error ? lenient : strict;
  if (error) {
    const line = lineAt(error.pos[0]);
    const source = (text.split('\n')[line - 1] ?? '').slice(0, 120);
    throw refuse(`invalid YAML at "${source.trim()}": ${error.message}`, fixFor(source), line);
  }
  const [document, second] = documents.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === null),
  );
  if (second) {
    const line = lineAt(second.range[0]);
    throw refuse('the file holds a second YAML document', 'remove the "---" line', line);
  }
  let value: unknown;
  try {
    // An alias shares its anchor's value, so this is cheap; `checkSize` counts the expansion.
    value = document?.toJS({ maxAliasCount: 10_000 }) ?? null;
    checkSize(value);
  } catch (cause) {
    throw refuse(`invalid YAML: ${messageOf(cause)}`, 'check its anchors, aliases and nesting');
  }
  const lineOf = (path: readonly PropertyKey[]) => {
    let node: unknown = document?.contents;
    let offset: number | undefined;
    for (const step of path) {
      if (isAlias(node) && document) node = node.resolve(document);
      const pair = isMap(node)
        ? node.items.findLast(({ key }) => isScalar(key) && String(key.value) === String(step))
        : undefined;
      const marker = pair ? pair.key : isSeq(node) ? node.items[Number(step)] : undefined;
      if (!isNode(marker)) break;
      offset = marker.range?.[0];
      node = pair ? pair.value : marker;
    }
    return offset === undefined ? undefined : lineAt(offset);
  };
  return { value, lineOf };
}

function documentsIn(text: string, { dbt }: YamlOptions) {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'silent',
    uniqueKeys: !dbt,
    customTags: dbt ? [WORD_BOOLEAN] : [],
  });
  const [error] = documents.flatMap(({ errors }) => errors);
  return { documents, error, lineAt: (offset: number) => lineCounter.linePos(offset).line };
}

function fixFor(line: string): string {
  if (line.startsWith('```')) return 'remove the Markdown fence around the YAML';
  if (/^ *\t/.test(line)) return 'indent with spaces, not tabs';
  if (/[:-] +(\{\{|[@*%`])/.test(line)) return 'put the value in quotes';
  if (/[“”‘’]/.test(line)) return 'use straight quotes';
  return 'check the indentation, and quote values that hold ": " or " #"';
}

function checkSize(root: unknown): void {
  let count = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++count > YAML_VALUES_MAX) {
      throw new Error(`aliases expand to more than the limit of ${YAML_VALUES_MAX} values`);
    }
    if (depth > DEPTH_MAX) throw new Error(`it nests deeper than the limit of ${DEPTH_MAX} levels`);
    if (typeof value !== 'object' || value === null) return;
    for (const item of Object.values(value)) visit(item, depth + 1);
  };
  visit(root, 0);
}
