import type { TemplateCode } from '../../manifest/code.js';
import {
  Dict,
  hostFunction,
  parseTemplate,
  toText,
  Undefined,
  type Value,
} from '../../template/index.js';
import { memoized } from '../lookup.js';

/** The blocks that dbt adds to Jinja. */
export const BLOCK_TAGS = ['test', 'data_test', 'snapshot', 'materialization', 'docs'];

export const parsed = memoized(({ file, line, text }: TemplateCode) =>
  parseTemplate(text, { file, line, blockTags: BLOCK_TAGS }),
);

export const hasJinja = (text: string): boolean => /\{[{%#]/.test(text);

export const isAbsent = (value: Value | undefined): value is null | undefined | Undefined =>
  value === undefined || value === null || value instanceof Undefined;

export const optionalText = (value: Value | undefined): string | undefined =>
  isAbsent(value) ? undefined : toText(value);

export const constant = (name: string, value: Value) => hostFunction(name, [], () => value);

/** A dict of these very values, where `fromJs` would copy them. */
export const dictOf = (members: Readonly<Record<string, Value>>): Dict =>
  new Dict(Object.entries(members));
