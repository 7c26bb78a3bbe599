import type { Interval } from '../time/intervals.js';
import type { InputName } from './build.js';

type Values = Readonly<Record<string, unknown>>;

/** A model's query, run on given rows and held against expected ones. */
export interface UnitTest {
  readonly style: 'unit';
  readonly model: string;
  readonly given: readonly { readonly input: InputName | 'this'; readonly fixture: Fixture }[];
  readonly expected: readonly Expectation[];
  /** What macros return, by `name` or `package.name`, and what `var` and `env_var` give. */
  readonly overrides: { readonly macros: Values; readonly vars: Values; readonly env: Values };
  /** For a MODEL's time macros. */
  readonly window?: Interval | undefined;
  readonly nowMs?: number | undefined;
}

export interface Expectation {
  /** One of the query's common table expressions, in place of its result. */
  readonly cte?: string | undefined;
  readonly fixture: Fixture;
  /** Only the columns that the fixture names are compared. Otherwise the rest must be NULL. */
  readonly isPartial: boolean;
}

export type Fixture =
  | { readonly sql: string }
  | {
      readonly rows: readonly Values[];
      /** They come from a CSV file, so a text may stand for a number. */
      readonly isCsv?: boolean | undefined;
      /** Types by column name, in place of those of the input. */
      readonly types?: Readonly<Record<string, string>> | undefined;
    };
