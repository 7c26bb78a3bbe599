import { fail, LIMITS } from '../run.js';
import { type ArithmeticOperator, TemplateObject, type Value } from '../values.js';
import { divideHalfEven } from './numbers.js';

/** Of a quotient, as in Python. Sums and products keep every digit. */
const QUOTIENT_DIGITS = 28;

const tenTo = (power: number): bigint => 10n ** BigInt(power);
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const digitsIn = (value: bigint): number => String(magnitude(value)).length;

function divideRounding(top: bigint, bottom: bigint): bigint {
  const quotient = divideHalfEven(magnitude(top), magnitude(bottom));
  return top < 0n === bottom < 0n ? quotient : -quotient;
}

/** Python's `Decimal`: `units` × 10^-`scale`. It prints its trailing zeros, and never an exponent. */
export class Decimal extends TemplateObject {
  readonly typeName = 'Decimal';

  constructor(
    private readonly units: bigint,
    private readonly scale: number,
  ) {
    super();
    if (scale > LIMITS.integerBits || BigInt.asIntN(LIMITS.integerBits, units) !== units)
      fail(`a decimal passed the limit of ${LIMITS.integerBits} bits`, 'round it');
  }

  /** From digits with a sign and a point. */
  static parse(text: string): Decimal | undefined {
    const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
    return whole === undefined ? undefined : new Decimal(BigInt(whole + fraction), fraction.length);
  }

  static #of(value: Value): Decimal | undefined {
    if (value instanceof Decimal) return value;
    const isWhole =
      typeof value === 'bigint' || typeof value === 'boolean' || Number.isSafeInteger(value);
    return isWhole ? new Decimal(BigInt(value as number), 0) : undefined;
  }

  #at(scale: number): bigint {
    return this.units * tenTo(scale - this.scale);
  }

  override text(): string {
    const digits = String(magnitude(this.units)).padStart(this.scale + 1, '0');
    const point = digits.length - this.scale;
    return `${this.units < 0n ? '-' : ''}${digits.slice(0, point)}${this.scale > 0 ? '.' : ''}${digits.slice(point)}`;
  }

  override repr(): string {
    return `Decimal('${this.text()}')`;
  }

  override asFloat(): number {
    return Number(this.text());
  }

  override truthy(): boolean {
    return this.units !== 0n;
  }

  override compare(value: Value): number | undefined {
    const other = Decimal.#of(value);
    if (!other) return undefined;
    const scale = Math.max(this.scale, other.scale);
    return Math.sign(Number(this.#at(scale) - other.#at(scale)));
  }

  override equals(value: Value): boolean {
    return this.compare(value) === 0;
  }

  override rounded(digits: number): Decimal {
    if (Math.abs(digits) > 1_000)
      fail('the precision passed the limit of 1,000 digits', 'ask for fewer');
    if (digits >= this.scale) return new Decimal(this.#at(digits), digits);
    const units = divideRounding(this.units, tenTo(this.scale - digits));
    return digits < 0 ? new Decimal(units * tenTo(-digits), 0) : new Decimal(units, digits);
  }

  /** With a float, or as a power, it is left to act as a float. */
  override operate(
    operator: ArithmeticOperator,
    value: Value,
    reversed: boolean,
  ): Value | undefined {
    const other = Decimal.#of(value);
    if (!other || operator === '**') return undefined;
    const [a, b] = reversed ? [other, this] : [this, other];
    const scale = Math.max(a.scale, b.scale);
    if (operator === '+') return new Decimal(a.#at(scale) + b.#at(scale), scale);
    if (operator === '-') return new Decimal(a.#at(scale) - b.#at(scale), scale);
    if (operator === '*') return new Decimal(a.units * b.units, a.scale + b.scale);
    if (b.units === 0n) fail('division by zero');
    if (operator === '//') return new Decimal(a.#at(scale) / b.#at(scale), 0);
    if (operator === '%') return new Decimal(a.#at(scale) % b.#at(scale), scale);
    return Decimal.#quotient(a.#at(scale), b.#at(scale), Math.max(0, a.scale - b.scale));
  }

  /** With as few decimals from `scale` up as make it exact. */
  static #quotient(top: bigint, bottom: bigint, scale: number): Decimal {
    const isEnough = (scaled: bigint) =>
      scaled % bottom === 0n || digitsIn(scaled / bottom) >= QUOTIENT_DIGITS;
    let decimals = scale;
    while (!isEnough(top * tenTo(decimals))) decimals++;
    return new Decimal(divideRounding(top * tenTo(decimals), bottom), decimals);
  }
}
