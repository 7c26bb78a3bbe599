// What a project's TypeScript models and macros import from 'tidemark'.

export interface BatchContext {
  /** The first instant of the batch. */
  readonly start: Date;
  /** The first instant after the batch. Unlike `@end_dt`, it is not part of it. */
  readonly end: Date;
  /** When the run began. */
  readonly executionTime: Date;
  /** A project variable, or `undefined`. */
  readonly var: (name: string) => unknown;
}

export interface RowsContext extends BatchContext {
  /** Runs a query, which may use `@` macros. Values are exact text; unquoted names are lower case. */
  readonly query: (sql: string) => Promise<Record<string, string | null>[]>;
}

export interface MacroContext extends BatchContext {
  /** The arguments written as `name := value`, as SQL text, by lower-case name. */
  readonly named: Readonly<Record<string, string>>;
}

interface Batches {
  /** How many finished intervals are done again with each new one. */
  readonly lookback?: number;
  /** The most intervals in one batch. */
  readonly batchSize?: number;
  readonly disableRestatement?: boolean;
}

export type ModelKind =
  | 'FULL'
  | 'VIEW'
  | 'EMBEDDED'
  | (Batches & {
      readonly name: 'INCREMENTAL_BY_TIME_RANGE';
      readonly timeColumn: string;
      readonly timeFormat?: string;
      readonly partitionByTimeColumn?: boolean;
    })
  | (Batches & {
      readonly name: 'INCREMENTAL_BY_UNIQUE_KEY';
      readonly uniqueKey: readonly string[];
    })
  | (Batches & { readonly name: 'INCREMENTAL_BY_PARTITION' | 'INCREMENTAL_UNMANAGED' });

/** Each means what its snake_case twin does in a `MODEL (...)` header. */
export interface ModelSettings {
  /** `schema.table`. By default, from the file's path below `models/`. */
  readonly name?: string;
  /** `FULL` by default. */
  readonly kind?: ModelKind;
  readonly start?: string;
  readonly end?: string;
  readonly cron?: string;
  readonly cronTz?: string;
  readonly intervalUnit?:
    'year' | 'month' | 'day' | 'hour' | 'half_hour' | 'quarter_hour' | 'five_minute';
  readonly allowPartials?: boolean;
  /** Column name to Snowflake type. */
  readonly columns?: Readonly<Record<string, string>>;
  readonly dependsOn?: readonly string[];
  /** Calls such as `not_null(columns := (id))`. */
  readonly audits?: readonly string[];
  readonly grains?: readonly string[];
  readonly partitionedBy?: readonly string[];
  readonly clusteredBy?: readonly string[];
  readonly tags?: readonly string[];
  readonly description?: string;
  readonly enabled?: boolean;
  /** What a change in an input may do to the rows that are stored. */
  readonly history?: 'mirror' | 'keep' | 'own';
}

export interface SqlModel extends ModelSettings {
  /** One query, which may use `@` macros. It is also called at compile time, to find its tables. */
  readonly sql: (context: BatchContext) => string | Promise<string>;
  readonly rows?: undefined;
}

type Rows<Column extends string> = Iterable<Row<Column>> | AsyncIterable<Row<Column>>;
export type Row<Column extends string = string> = Readonly<Partial<Record<Column, unknown>>>;

export interface RowsModel<Column extends string = string> extends ModelSettings {
  readonly columns: Readonly<Record<Column, string>>;
  /** The batch's rows. It runs only in a run, and may run more than once for a batch. */
  readonly rows: (context: RowsContext) => Rows<NoInfer<Column>> | Promise<Rows<NoInfer<Column>>>;
  readonly sql?: undefined;
}

export type ModelDefinition<Column extends string = string> = SqlModel | RowsModel<Column>;

/** Takes its arguments as SQL text and gives SQL. An array is a comma-separated list. */
export type Macro = (
  context: MacroContext,
  ...args: string[]
) => string | number | readonly string[] | undefined;

/** Make this the default export of a file in `models/`. */
export const defineModel = <Column extends string>(
  definition: ModelDefinition<Column>,
): ModelDefinition<Column> => definition;

/** Export this from a file in `macros/`, and `@name(…)` calls it by its exported name. */
export const defineMacro = (macro: Macro): Macro => macro;
