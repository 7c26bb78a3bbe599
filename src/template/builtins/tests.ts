import { isCallable } from '../host.js';
import { compare, contains, equals } from '../python/compare.js';
import { methodsOf, table } from '../python/methods.js';
import { isFloat, numeric } from '../python/numbers.js';
import { operate } from '../python/operators.js';
import { View } from '../python/sequences.js';
import { isLower, isUpper } from '../python/strings.js';
import type { ComparisonOperator } from '../syntax/ast.js';
import { toText } from '../text.js';
import { asDict, Dict, TemplateObject, Tuple, typeName, Undefined, type Value } from '../values.js';

export const COMPARISONS: Readonly<Record<ComparisonOperator, (a: Value, b: Value) => boolean>> = {
  '==': (a, b) => equals(a, b),
  '!=': (a, b) => !equals(a, b),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
};

const method = methodsOf<Value>();
const is = (holds: (value: Value) => boolean) => method([], holds);
const comparing = (operator: ComparisonOperator, ...names: string[]) =>
  Object.fromEntries(
    [operator, ...names].map((name) => [name, method(['other'], COMPARISONS[operator])]),
  );

const isContainer = (value: Value): boolean =>
  typeof value === 'string' ||
  Array.isArray(value) ||
  [Tuple, Dict, Undefined].some((type) => value instanceof type);

const isIterableObject = (value: Value): value is TemplateObject =>
  value instanceof TemplateObject && (value.iterate !== undefined || value.asDict !== undefined);

export const TESTS = table<Value>({
  ...comparing('==', 'eq', 'equalto'),
  ...comparing('!=', 'ne'),
  ...comparing('<', 'lt', 'lessthan'),
  ...comparing('<=', 'le'),
  ...comparing('>', 'gt', 'greaterthan'),
  ...comparing('>=', 'ge'),
  in: method(['seq'], COMPARISONS.in),
  sameas: method(['other'], (value, other) => value === other),
  defined: is((value) => !(value instanceof Undefined)),
  undefined: is((value) => value instanceof Undefined),
  none: is((value) => value === null),
  true: is((value) => value === true),
  false: is((value) => value === false),
  boolean: is((value) => typeof value === 'boolean'),
  integer: is((value) => typeName(value) === 'int'),
  float: is(isFloat),
  number: is((value) => numeric(value) !== undefined),
  string: is((value) => typeof value === 'string'),
  mapping: is((value) => asDict(value) !== undefined),
  iterable: is((value) => isContainer(value) || isIterableObject(value)),
  sequence: is((value) => {
    if (value instanceof View) return value.typeName === 'range';
    return (
      isContainer(value) || (isIterableObject(value) && (value.item ?? value.asDict) !== undefined)
    );
  }),
  callable: is((value) => isCallable(value) || value instanceof Undefined),
  escaped: is(() => false),
  lower: is((value) => isLower(toText(value))),
  upper: is((value) => isUpper(toText(value))),
  odd: is((value) => equals(operate('%', value, 2), 1)),
  even: is((value) => equals(operate('%', value, 2), 0)),
  divisibleby: method(['num'], (value, divisor) => equals(operate('%', value, divisor), 0)),
});
