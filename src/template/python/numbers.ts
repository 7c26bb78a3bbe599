import { fail, LIMITS, spend } from '../run.js';
import {
  type ArithmeticOperator,
  float,
  TemplateObject,
  typeName,
  type Value,
  WholeFloat,
} from '../values.js';

/** The numeric value of a bool, an int or a float. */
export function numeric(value: Value | undefined): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  if (value instanceof TemplateObject) return value.asFloat?.();
  return value instanceof WholeFloat ? value.value : undefined;
}

export const isFloat = (value: Value): boolean =>
  typeof value === 'number'
    ? !Number.isSafeInteger(value)
    : typeof value === 'object' && numeric(value) !== undefined;

const refuseSize = (): never =>
  fail(`an integer passed the limit of ${LIMITS.integerBits} bits`, 'use smaller numbers');

export function integer(value: bigint): number | bigint {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  spend(16);
  return BigInt.asIntN(LIMITS.integerBits, value) === value ? value : refuseSize();
}

/** An argument that must be an int. */
export function asInteger(value: Value): number {
  const number = isFloat(value) ? undefined : numeric(value);
  return Number(number ?? fail(`expected an integer, got '${typeName(value)}'`, 'add "| int"'));
}

/** An argument that must be a position or a width. Python refuses one past 64 bits. */
export const asIndex = (value: Value): number =>
  Math.abs(asInteger(value)) < 2 ** 63 ? asInteger(value) : fail('the integer is too large here');

/** An argument that must be a number. */
export const asNumber = (value: Value): number =>
  Number(numeric(value) ?? fail(`expected a number, got '${typeName(value)}'`, 'add "| float"'));

export function truncate(value: number): number | bigint {
  if (!Number.isFinite(value)) fail(`cannot convert ${value} to an integer`);
  return integer(BigInt(Math.trunc(value)));
}

function modulo(left: number, right: number): number {
  const rest = left % right;
  if (rest === 0) return right < 0 ? -0 : 0;
  return rest < 0 !== right < 0 ? rest + right : rest;
}

function onFloats(operator: ArithmeticOperator, left: number, right: number): number {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '/':
      return left / right;
    case '%':
      return modulo(left, right);
    case '//': {
      const rest = left % right;
      const quotient =
        Math.round((left - rest) / right) - Number(rest !== 0 && rest < 0 !== right < 0);
      return quotient === 0 ? 0 * (left / right) : quotient;
    }
    case '**': {
      const power = left ** right;
      const overflows = Number.isFinite(left) && Number.isFinite(right) && !Number.isFinite(power);
      return overflows ? fail(`${left} ** ${right} is not a finite real number`) : power;
    }
  }
}

function onIntegers(
  operator: Exclude<ArithmeticOperator, '/'>,
  left: bigint,
  right: bigint,
): bigint {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '%':
      return ((left % right) + right) % right;
    case '//':
      return (left - onIntegers('%', left, right)) / right;
    case '**': {
      const bits = (left < 0n ? -left : left).toString(2).length - 1;
      if (bits === 0) return right === 0n ? 1n : left ** (2n + (right % 2n));
      return bits * Number(right) > LIMITS.integerBits ? refuseSize() : left ** right;
    }
  }
}

/** `undefined` unless both sides are numbers. Ints stay exact. */
export function calculate(operator: ArithmeticOperator, a: Value, b: Value): Value | undefined {
  const left = numeric(a);
  const right = numeric(b);
  if (left === undefined || right === undefined) return undefined;
  if (right === 0 && (operator === '/' || operator === '//' || operator === '%')) {
    fail('division by zero');
  }
  if (operator === '/' || isFloat(a) || isFloat(b) || (operator === '**' && right < 0)) {
    return float(onFloats(operator, Number(left), Number(right)));
  }
  if (typeof left === 'number' && typeof right === 'number' && operator !== '**') {
    const result = onFloats(operator, left, right);
    // Adding zero turns -0, which no int can be, into 0.
    if (Number.isSafeInteger(result)) return result + 0;
  }
  return integer(onIntegers(operator, BigInt(left), BigInt(right)));
}

export function divideHalfEven(top: bigint, bottom: bigint): bigint {
  const quotient = top / bottom;
  const twice = (top % bottom) * 2n;
  return twice > bottom || (twice === bottom && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** |value| × 10^digits, rounded half to even from the exact binary value, as Python rounds. */
export function scaled(value: number | bigint, digits: number): bigint {
  if (Math.abs(digits) > 1_000)
    fail('the precision passed the limit of 1,000 digits', 'ask for fewer');
  let whole = value < 0 ? -value : value;
  let bottom = 1n;
  for (; typeof whole === 'number' && !Number.isInteger(whole); whole *= 2) bottom *= 2n;
  const power = 10n ** BigInt(Math.abs(digits));
  spend(32);
  return digits < 0
    ? divideHalfEven(BigInt(whole), bottom * power)
    : divideHalfEven(BigInt(whole) * power, bottom);
}

/** Python's `round(value, digits)`. */
export function round(value: Value, digits: number): Value {
  if (value instanceof TemplateObject && value.rounded) return value.rounded(digits);
  const number = numeric(value) ?? asNumber(value);
  if (!isFloat(value)) {
    if (digits >= 0) return number;
    return integer(scaled(number, digits) * 10n ** BigInt(-digits) * (number < 0 ? -1n : 1n));
  }
  if (!Number.isFinite(number) || number === 0) return value;
  return float(Number(`${number < 0 ? '-' : ''}${scaled(number, digits)}e${-digits}`));
}

/** Python's `float(text)`. */
export function parseFloatText(text: string): number | undefined {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?nan$/.test(plain)) return NaN;
  if (/^[+-]?inf(inity)?$/.test(plain)) return plain.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(plain) ? Number(plain) : undefined;
}

const PREFIXES = new Map([
  ['0b', 2],
  ['0o', 8],
  ['0x', 16],
]);

/** Python's `int(text, base)`. */
export function parseIntegerText(text: string, base: number): number | bigint | undefined {
  const [, sign, rest = ''] = /^([+-]?)(\w*)$/.exec(text.trim().toLowerCase()) ?? [];
  const prefixed = PREFIXES.get(rest.slice(0, 2));
  const radix = base === 0 ? (prefixed ?? 10) : base;
  const digits = (prefixed === radix ? rest.slice(2) : rest).replace(/(?<=[^_])_(?=[^_])/g, '');
  if (digits === '') return undefined;
  if (digits.length > LIMITS.integerBits) refuseSize();
  let total = 0n;
  for (const character of digits) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    total = total * BigInt(radix) + BigInt(digit);
  }
  return integer(sign === '-' ? -total : total);
}
