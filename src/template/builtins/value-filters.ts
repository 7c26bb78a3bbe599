import { findAttribute, missing } from '../python/access.js';
import { formatValue } from '../python/format-spec.js';
import { methodsOf, table } from '../python/methods.js';
import {
  asInteger,
  asNumber,
  isFloat,
  numeric,
  parseFloatText,
  parseIntegerText,
  round,
  truncate,
} from '../python/numbers.js';
import { operate, signed } from '../python/operators.js';
import { fail } from '../run.js';
import { toText } from '../text.js';
import { float, isTruthy, TemplateObject, Undefined, type Value } from '../values.js';

function toNumber(value: Value): number | undefined {
  if (value instanceof Undefined) value.fail();
  if (typeof value === 'string') return parseFloatText(value);
  return numeric(value) === undefined ? undefined : asNumber(value);
}

const filter = methodsOf<Value>();
const withDefault = filter(
  ['default_value?', 'boolean?'],
  (value, fallback = '', ifFalse = false) =>
    value instanceof Undefined || (isTruthy(ifFalse) && !isTruthy(value)) ? fallback : value,
);

export const VALUE_FILTERS = table<Value>({
  default: withDefault,
  d: withDefault,
  attr: filter(['name'], (value, name) => {
    const found = findAttribute(value, toText(name));
    return found === undefined ? missing(value, name) : found;
  }),
  abs: filter([], (value) =>
    isFloat(value) && !(value instanceof TemplateObject)
      ? float(Math.abs(asNumber(value)))
      : signed(value, asNumber(value) < 0 ? -1 : 1),
  ),
  int: filter(['default?', 'base?'], (value, fallback = 0, base = 10) => {
    if (typeof value === 'bigint') return value;
    const exact = typeof value === 'string' ? parseIntegerText(value, asInteger(base)) : undefined;
    if (exact !== undefined) return exact;
    const number = toNumber(value);
    return number === undefined || !Number.isFinite(number) ? fallback : truncate(number);
  }),
  float: filter(['default?'], (value, fallback = float(0)) => {
    const number = toNumber(value);
    return number === undefined ? fallback : float(number);
  }),
  round: filter(['precision?', 'method?'], (value, precision = 0, method = 'common') => {
    if (method === 'common') return round(value, asInteger(precision));
    if (method !== 'ceil' && method !== 'floor') fail("round's method is common, ceil or floor");
    const scale = operate('**', 10, precision);
    return operate('/', truncate(Math[method](asNumber(operate('*', value, scale)))), scale);
  }),
  filesizeformat: filter(['binary?'], (value, binary = false) => {
    const bytes = toNumber(value) ?? fail('filesizeformat needs a number');
    const base = isTruthy(binary) ? 1024 : 1000;
    if (bytes < base) return bytes === 1 ? '1 Byte' : `${Math.trunc(bytes)} Bytes`;
    let power = 1;
    while (power < 8 && bytes >= base ** (power + 1)) power++;
    const letter = 'kMGTPEZY'.charAt(power - 1);
    const unit = base === 1024 ? `${letter.toUpperCase()}iB` : `${letter}B`;
    return `${formatValue(float((base * bytes) / base ** (power + 1)), '.1f')} ${unit}`;
  }),
});
