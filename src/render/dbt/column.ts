import type { Column } from '../../sql-text/catalog.js';
import { quoteName } from '../../sql-text/quoting.js';
import { hostFunction, hostObject, toText, type Value } from '../../template/index.js';
import { own } from '../lookup.js';
import { constant, isAbsent, optionalText } from './templates.js';

/** What dbt takes the length of a string to be when it has none. */
const UNSIZED = 16_777_216;
const STRING = /^(varchar|text|string|char|character( varying)?)$/i;
const NUMERIC = /^(number|numeric|decimal)$/i;
const FLOAT = /^(float[48]?|real|double( precision)?)$/i;
const INTEGER = /^(int|integer|bigint|smallint|tinyint|byteint)$/i;
const ALIASES: Readonly<Record<string, string>> = { STRING: 'TEXT', INTEGER: 'INT' };

const stringType = (size: string) => `character varying(${size})`;
const numericType = (type: string, precision?: string, scale?: string) =>
  precision === undefined || scale === undefined ? type : `${type}(${precision},${scale})`;

/** dbt's `Column`. */
export function columnValue({ name, type }: Column): Value {
  const [, dtype = type, first, second] = /^(.*?)\s*\((\d+)(?:,\s*(\d+))?\)$/.exec(type) ?? [];
  const [isString, isNumeric] = [STRING.test(dtype), NUMERIC.test(dtype)];
  const size = Number(first ?? UNSIZED);
  const dataType = isString ? stringType(String(size)) : numericType(dtype, first, second);
  const members = {
    name,
    column: name,
    dtype,
    data_type: dataType,
    quoted: quoteName(name),
    char_size: isString ? size : null,
    numeric_precision: isNumeric && first ? Number(first) : null,
    numeric_scale: isNumeric && second ? Number(second) : null,
    is_string: constant('is_string', isString),
    is_numeric: constant('is_numeric', isNumeric || INTEGER.test(dtype)),
    is_integer: constant('is_integer', false),
    is_float: constant('is_float', FLOAT.test(dtype)),
    is_number: constant('is_number', isNumeric || INTEGER.test(dtype) || FLOAT.test(dtype)),
    string_size: constant('string_size', size),
    literal: hostFunction('literal', ['value'], (value) => `${toText(value)}::${dataType}`),
  };
  const text = () => `<SnowflakeColumn ${name} (${dataType})>`;
  return hostObject('Column', members, {
    text,
    equals: (other) => toText(other) === text(),
  });
}

/** `api.Column`. */
export function columnClass(): Value {
  const create = hostFunction(
    'Column',
    ['column', 'dtype', 'char_size?', 'numeric_precision?', 'numeric_scale?'],
    (name, dtype, ...sizes) => {
      const known = sizes.flatMap((size) => (isAbsent(size) ? [] : [toText(size)]));
      const type = toText(dtype) + (known.length > 0 ? `(${known.join(',')})` : '');
      return columnValue({ name: toText(name), type });
    },
  );
  const members = {
    create,
    from_description: create,
    translate_type: hostFunction('translate_type', ['dtype'], (dtype) => {
      return own(ALIASES, toText(dtype).toUpperCase()) ?? dtype;
    }),
    string_type: hostFunction('string_type', ['size'], (size) => stringType(toText(size))),
    numeric_type: hostFunction('numeric_type', ['dtype', 'precision', 'scale'], (type, p, s) =>
      numericType(toText(type), optionalText(p), optionalText(s)),
    ),
  };
  return hostObject('type', members, { call: (args, kwargs) => create.call(args, kwargs) });
}
