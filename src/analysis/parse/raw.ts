import { isRecord } from '../../base/is-record.js';

/** A node of the parser's tree, `{ tag: fields }`, or the fields of one. */
export type Raw = Readonly<Record<string, unknown>>;

/** In code points of the parsed text; `end` is outside. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export const fieldsOf = (value: unknown): Raw => (isRecord(value) ? value : {});
export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

export function open(node: unknown): [tag: string, fields: Raw] {
  const [tag = '', fields] = Object.entries(fieldsOf(node))[0] ?? [];
  return [tag, fieldsOf(fields)];
}

/** Tells a node from the plain records that hold one's parts. */
export function isNode(value: unknown): value is Raw {
  if (!isRecord(value)) return false;
  const [tag = '', ...others] = Object.keys(value);
  if (others.length > 0 || tag === 'this' || !/^[a-z]/.test(tag)) return false;
  return !isSet(value[tag]) || isRecord(value[tag]);
}

export const isSet = (value: unknown): boolean =>
  value !== undefined &&
  value !== null &&
  value !== false &&
  !(Array.isArray(value) && value.length === 0);

/** Fields that record how something was spelt, and not what it means. */
export const isCosmetic = (field: string): boolean =>
  /comments$|^(span|original_name|double_colon_syntax|inferred_type|alias_(explicit_as|keyword|first)|use_(inner|outer)_keyword)$/.test(
    field,
  );

/** The fields that are set and that the caller does not know, so cannot vouch for. */
export const unknownFields = (fields: Raw, known: readonly string[]): string[] =>
  Object.keys(fields).filter(
    (field) => isSet(fields[field]) && !known.includes(field) && !isCosmetic(field),
  );

/** The exact name of an identifier. */
export function nameOf(identifier: unknown): string | undefined {
  if (typeof identifier === 'string') return identifier.toUpperCase();
  const { name, quoted } = fieldsOf(identifier);
  if (typeof name !== 'string') return undefined;
  return quoted === true ? name : name.toUpperCase();
}

export const namesOf = (identifiers: unknown): string[] =>
  listOf(identifiers).map((identifier) => nameOf(identifier) ?? '');

export function spanOf(fields: Raw): Span | undefined {
  const { start, end } = fieldsOf(fields.span);
  return typeof start === 'number' && typeof end === 'number' ? { start, end } : undefined;
}

/** Where the first name under `value` stands. The parser gives positions to names alone. */
export function firstPosition(value: unknown): number | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const own = spanOf(fieldsOf(value))?.start;
  if (own !== undefined) return own;
  const starts = Object.values(value).flatMap((part) => firstPosition(part) ?? []);
  return starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : undefined;
}

/** A copy of `value` in which the given nodes or records, known by identity, are replaced. */
export function replaceNodes(value: unknown, changes: ReadonlyMap<unknown, unknown>): unknown {
  if (changes.has(value)) return changes.get(value);
  if (Array.isArray(value)) return value.map((part) => replaceNodes(part, changes));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([field, part]) => [field, replaceNodes(part, changes)]),
  );
}
