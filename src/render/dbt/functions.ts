// The parts of dbt's context that need nothing of the project.
import { createHash } from 'node:crypto';
import {
  fail,
  float,
  fromJson,
  type HostFunction,
  hostFunction,
  isTruthy,
  iterate,
  PySet,
  TemplateError,
  toJson,
  toText,
  Tuple,
  type Value,
  variadic,
} from '../../template/index.js';

/** dbt's lenient functions give their default for a value that they cannot handle. */
function orElse(otherwise: Value | undefined, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    if (error instanceof TemplateError && !error.message.includes('limit'))
      return otherwise ?? null;
    throw error;
  }
}

function zip(args: readonly Value[]): Value {
  const lists = args.map(iterate);
  const length = lists.length > 0 ? Math.min(...lists.map((list) => list.length)) : 0;
  return Array.from({ length }, (_, index) => new Tuple(lists.map((list) => list[index] ?? null)));
}

function parsedOr(json: string, otherwise: Value): Value {
  const value = fromJson(json);
  return value === undefined ? otherwise : value;
}

const setOf = (value: Value) => new PySet(iterate(value));

export const FUNCTIONS: readonly HostFunction[] = [
  hostFunction('fromjson', ['string', 'default?'], (text, otherwise) =>
    parsedOr(toText(text), otherwise ?? null),
  ),
  hostFunction('tojson', ['value', 'default?', 'sort_keys?'], (value, otherwise, sorted = false) =>
    orElse(otherwise, () => toJson(value, { sortKeys: isTruthy(sorted) })),
  ),
  hostFunction('set', ['value', 'default?'], (value, or) => orElse(or, () => setOf(value))),
  hostFunction('set_strict', ['value'], setOf),
  variadic('zip', (args, kwargs) => orElse(kwargs.get('default'), () => zip(args))),
  variadic('zip_strict', zip),
  hostFunction('local_md5', ['value'], (value) =>
    createHash('md5').update(toText(value)).digest('hex'),
  ),
];

function asNumber(value: Value): Value {
  const text = toText(value).trim();
  if (text === '' || Number.isNaN(Number(text))) return fail(`"${text}" is not a number`);
  return /^[+-]?\d+$/.test(text) ? Number(text) : float(Number(text));
}

function asBoolean(value: Value): Value {
  const text = toText(value).trim().toLowerCase();
  if (text === 'true' || text === 'false') return text === 'true';
  return fail(`"${toText(value)}" is not a boolean`, 'use true or false');
}

const asNative = (value: Value): Value =>
  typeof value === 'string'
    ? (orElse(null, () => asBoolean(value)) ?? parsedOr(value, value))
    : value;

const CONVERSIONS = {
  as_text: toText,
  as_bool: asBoolean,
  as_number: asNumber,
  as_native: asNative,
};

const filtersFrom = (apply: (convert: (value: Value) => Value, value: Value) => Value) =>
  new Map(
    [
      ...Object.entries(CONVERSIONS).map(([name, convert]) =>
        hostFunction(name, ['value'], (value) => apply(convert, value)),
      ),
      hostFunction('is_list', ['value'], (value) => Array.isArray(value)),
    ].map((filter) => [filter.name, filter]),
  );

/** In YAML, dbt converts only the final result, so `a == 'b' | as_bool` is no error. */
export const FILTERS: ReadonlyMap<string, HostFunction> = filtersFrom((convert, value) =>
  orElse(value, () => convert(value)),
);

/** In SQL they change nothing, as in dbt. */
export const TEXT_FILTERS: ReadonlyMap<string, HostFunction> = filtersFrom((_, value) => value);
