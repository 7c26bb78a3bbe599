import { QueryError } from '../base/errors.js';
import type { Cursor } from './cursor.js';

/** `null` is a bare NULL. `unknown` is a name that nothing defines, which DuckDB then reports. */
export type TypeKind =
  | 'number'
  | 'float'
  | 'text'
  | 'boolean'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'instant'
  | 'binary'
  | 'variant'
  | 'null'
  | 'unknown';

export interface Type {
  readonly kind: TypeKind;
  /** Digits of a number, or the declared length of a text; otherwise 0. */
  readonly precision: number;
  readonly scale: number;
  /** Of a cast's target: TIMESTAMP_TZ, as opposed to TIMESTAMP_LTZ. */
  readonly zoned?: true;
}

const plain = (kind: TypeKind): Type => ({ kind, precision: 0, scale: 0 });

export const decimal = (precision: number, scale: number): Type => ({
  kind: 'number',
  precision: Math.min(38, Math.max(precision, scale, 1)),
  scale,
});

/** NUMBER(38,0) is kept in 64 bits, as 128 are many times slower. An overflow is an error. */
export const INT = decimal(19, 0);
export const WIDE_INT = decimal(38, 0);
export const FLOAT = plain('float');
export const TEXT = plain('text');
export const BOOLEAN = plain('boolean');
export const DATE = plain('date');
export const TIME = plain('time');
export const TIMESTAMP = plain('timestamp');
/** TIMESTAMP_LTZ and TIMESTAMP_TZ. */
export const INSTANT = plain('instant');
export const ZONED: Type = { ...INSTANT, zoned: true };
export const BINARY = plain('binary');
/** VARIANT, OBJECT and ARRAY, all kept as JSON. */
export const VARIANT = plain('variant');
export const NULL = plain('null');
export const UNKNOWN = plain('unknown');

export const isInt = ({ kind, precision, scale }: Type): boolean =>
  kind === 'number' && precision === INT.precision && scale === 0;
export const isTemporal = ({ kind }: Type): boolean =>
  kind === 'date' || kind === 'timestamp' || kind === 'instant';
export const isUntyped = ({ kind }: Type): boolean => kind === 'null' || kind === 'unknown';

const SPELLINGS = {
  float: ['DOUBLE', 'FLOAT'],
  text: ['VARCHAR', 'VARCHAR'],
  boolean: ['BOOLEAN', 'BOOLEAN'],
  date: ['DATE', 'DATE'],
  time: ['TIME', 'TIME'],
  timestamp: ['TIMESTAMP', 'TIMESTAMP_NTZ'],
  instant: ['TIMESTAMPTZ', 'TIMESTAMP_LTZ'],
  binary: ['BLOB', 'BINARY'],
  variant: ['JSON', 'VARIANT'],
  null: ['VARCHAR', 'VARCHAR'],
  unknown: ['VARCHAR', 'VARCHAR'],
} as const;

export function duckType(type: Type): string {
  if (type.kind !== 'number') return SPELLINGS[type.kind][0];
  if (isInt(type)) return 'BIGINT';
  if (type.scale === 0 && type.precision === 38) return 'HUGEINT';
  return `DECIMAL(${type.precision},${type.scale})`;
}

export function snowflakeType(type: Type): string {
  if (type.kind !== 'number') return SPELLINGS[type.kind][1];
  return `NUMBER(${isInt(type) ? 38 : type.precision},${type.scale})`;
}

const NAMED = new Map(
  (
    [
      [INT, 'INT INTEGER BIGINT SMALLINT TINYINT BYTEINT NUMBER DECIMAL DEC NUMERIC'],
      [FLOAT, 'FLOAT FLOAT4 FLOAT8 DOUBLE REAL'],
      [TEXT, 'VARCHAR VARCHAR2 STRING TEXT CHAR CHARACTER NCHAR NVARCHAR NVARCHAR2'],
      [BOOLEAN, 'BOOLEAN BOOL'],
      [DATE, 'DATE'],
      [TIME, 'TIME'],
      [TIMESTAMP, 'TIMESTAMP DATETIME TIMESTAMP_NTZ TIMESTAMPNTZ'],
      [INSTANT, 'TIMESTAMP_LTZ TIMESTAMPLTZ'],
      [ZONED, 'TIMESTAMP_TZ TIMESTAMPTZ'],
      [BINARY, 'BINARY VARBINARY'],
      [VARIANT, 'VARIANT OBJECT ARRAY MAP'],
    ] as const
  ).flatMap(([type, names]) => names.split(' ').map((name) => [name, type] as const)),
);

export const typeNamed = (name: string): Type | undefined => NAMED.get(name);

/** A map is kept as an object, so what is read from it is a VARIANT, whatever it declares. */
function readMap(cursor: Cursor): Type {
  const [key, value] = cursor.inside((inner) => inner.list(() => readType(inner)));
  if (key?.kind === 'text' && value?.kind === 'variant') return VARIANT;
  throw new QueryError('The only MAP that the embedded warehouse has is MAP(VARCHAR, VARIANT)');
}

/** Reads a Snowflake type. A timestamp's or a time's `precision` is 1 more than its declared digits. */
export function readType(cursor: Cursor): Type {
  const name = cursor.name();
  let type = NAMED.get(name);
  if (!type) throw new QueryError(`The embedded warehouse has no data type ${name}`);
  if (name === 'MAP') return readMap(cursor);
  cursor.takeAny('PRECISION', 'VARYING');
  const sized = cursor.is('(');
  const [size = 0, scale = 0] = sized ? cursor.inside((c) => c.list(() => c.integer())) : [];
  if (cursor.take('WITH', 'TIME', 'ZONE')) type = ZONED;
  else if (cursor.take('WITH', 'LOCAL', 'TIME', 'ZONE')) type = INSTANT;
  else cursor.take('WITHOUT', 'TIME', 'ZONE');
  if (!sized) return type;
  if (type.kind === 'text') return { ...type, precision: size };
  if (type.kind === 'time' || isTemporal(type)) return { ...type, precision: size + 1 };
  if (type.kind !== 'number') return type;
  if (size > 38 || scale > size) throw new QueryError(`Invalid type ${name}(${size},${scale})`);
  return size === 38 && scale === 0 ? INT : decimal(size, scale);
}

/** Of two kinds that meet, the later one here wins. */
const RANK: readonly TypeKind[] = [
  'null',
  'variant',
  'text',
  'binary',
  'number',
  'float',
  'boolean',
  'time',
  'date',
  'timestamp',
  'instant',
  'unknown',
];

/** The type in which Snowflake compares or combines values of these types. */
export function commonType(types: readonly Type[]): Type {
  return types.reduce((a, b) => {
    if (a.kind === 'number' && b.kind === 'number') {
      const scale = Math.max(a.scale, b.scale);
      return decimal(Math.max(a.precision - a.scale, b.precision - b.scale) + scale, scale);
    }
    const winner = RANK.indexOf(a.kind) < RANK.indexOf(b.kind) ? b : a;
    return winner.kind === 'number' ? winner : plain(winner.kind);
  }, NULL);
}
