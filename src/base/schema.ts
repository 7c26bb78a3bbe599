import * as z from 'zod/mini';
import { InputError } from './errors.js';

/** What is checked of a stored `T` when it is read. */
export type Schema<T> = z.ZodMiniType<T>;

/** A type as JSON keeps it: a field that may be `undefined` may be absent. */
type AsStored<T> = T extends readonly (infer Item)[]
  ? readonly AsStored<Item>[]
  : T extends object
    ? { [K in keyof T as undefined extends T[K] ? never : K]: AsStored<T[K]> } & {
        [K in keyof T as undefined extends T[K] ? K : never]?: AsStored<T[K]>;
      }
    : T;

type Agree<A, B> = [AsStored<A>, AsStored<B>] extends [AsStored<B>, AsStored<A>] ? true : false;
type Field<T, K> = K extends keyof T ? T[K] : undefined;
type Disagreeing<A, B> = {
  [K in keyof A | keyof B]: Agree<Field<A, K>, Field<B, K>> extends true ? never : K;
}[keyof A | keyof B];
type Proof<T, Output> =
  Agree<T, Output> extends true
    ? unknown
    : { 'the schema must be brought in line with its type, perhaps at': Disagreeing<T, Output> };

/**
 * `schemaOf<T>()(() => z.object({ … }))` compiles only if the two require the same fields, and allow
 * the same values in them. An optional field may be left out of the schema, and is then not checked.
 * The schema is made at its first use, so that a command pays only for what it reads.
 */
export function schemaOf<T>(): <S extends z.ZodMiniType>(
  make: (() => S) & NoInfer<Proof<T, z.output<S>>>,
) => Schema<T>;
export function schemaOf(): (make: () => z.ZodMiniType) => z.ZodMiniType {
  return (make) => z.lazy(make);
}

/** What is being read, and what its reader can do if it is damaged. */
export interface StoredPlace {
  readonly what: string;
  readonly hint: string;
}

export const describeDamage = ({ what, hint }: StoredPlace, problem: string): InputError =>
  new InputError(`${what} is damaged: ${problem}`, { hint });

export function parseStoredJson(json: string, place: StoredPlace): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw describeDamage(place, 'it is not JSON');
  }
}

/** Checks the value and leaves it as it is, so fields that the schema does not know stay in it. */
export function checkStored<T>(
  schema: Schema<T>,
  value: unknown,
  place: StoredPlace,
): asserts value is T {
  const [issue] = z.safeParse(schema, value).error?.issues ?? [];
  if (!issue) return;
  const field = issue.path.length === 0 ? 'its value' : issue.path.join('.');
  const isTyped = issue.code === 'invalid_type';
  throw describeDamage(
    place,
    `${field} ${isTyped ? `should be of type ${issue.expected}` : 'is not valid'}`,
  );
}

export const matchesSchema = <T>(schema: Schema<T>, value: unknown): value is T =>
  z.safeParse(schema, value).success;

// Short spellings, each made once, as a record is mostly these.
export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const texts = z.array(text);
export const maybeText = z.optional(text);
export const maybeNumber = z.optional(number);
export const maybeFlag = z.optional(flag);
