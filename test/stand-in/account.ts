import type { Relation } from '../../src/sql-text/quoting.js';
import type { Warehouse } from '../../src/runner/ports/warehouse.js';
import type { Fault } from './faults.js';
import type { Query } from './queries.js';
import type { StandInSession } from './sessions.js';

export interface SessionRecord {
  readonly id: number;
  readonly user: string | undefined;
  readonly role: string | undefined;
  warehouse: string | undefined;
  readonly parameters: Record<string, string>;
  ended?: 'logged out' | 'expired';
}

/** One request to run SQL: what a benchmark counts as a round trip. */
export interface StatementRecord {
  readonly queryId: string;
  readonly session: number;
  readonly sql: string;
  /** The ALTER SESSION that a session starts with. */
  readonly setUp: boolean;
  readonly tag: string;
  readonly warehouse: string | undefined;
  /** What it ran: itself, or each statement of its block. */
  readonly executed: string[];
  status: string;
}

/** What Snowflake knows of a table or view, and the embedded warehouse does not. */
export interface TableFacts {
  readonly relation: Relation;
  /** TRANSIENT, ICEBERG, DYNAMIC and the like. */
  readonly modifiers: readonly string[];
  /** `CLUSTER BY`, `TARGET_LAG`, `EXTERNAL_VOLUME` and the like. */
  readonly options: Record<string, string>;
  /** Each is `PRIVILEGE TO ROLE`, such as `SELECT TO ANALYST`. */
  readonly grants: Set<string>;
  /** Policies and tags, each as the words that set it, such as `ADD ROW ACCESS POLICY CREW ON (BOAT)`. */
  readonly protections: Set<string>;
  /** Of the text columns that have one. */
  readonly lengths: Map<string, number>;
  /** Of a view or a dynamic table. */
  readonly query: string | undefined;
  /** The statement that created it. */
  readonly ddl: string;
}

export type Row = Readonly<Record<string, string | number | null>>;

export type Place = Omit<Relation, 'name'>;

export interface Account {
  readonly engine: Warehouse;
  /** Where a session starts unless it names a schema that exists. */
  readonly place: Place;
  readonly publicKey: string | undefined;
  /** What a new session starts with. */
  readonly defaults: Record<string, string>;
  readonly sessions: SessionRecord[];
  readonly statements: StatementRecord[];
  readonly faults: Fault[];
  /** By qualified name. */
  readonly tables: Map<string, TableFacts>;
  /** What SYSTEM$PIPE_STATUS says, by the pipe's name in upper case. */
  readonly pipes: Map<string, object>;
  /** The rows of the history views. Only refreshes are recorded by the stand-in itself. */
  readonly history: Record<'refreshes' | 'attribution' | 'metering', Row[]>;
  readonly byToken: Map<string, StandInSession>;
  readonly queries: Map<string, Query>;
  readonly locks: Map<string, StandInSession>;
}

/** Snowflake's own, which are not what Tidemark needs. */
export const PARAMETER_DEFAULTS: Readonly<Record<string, string>> = {
  ABORT_DETACHED_QUERY: 'false',
  AUTOCOMMIT: 'true',
  ERROR_ON_NONDETERMINISTIC_MERGE: 'true',
  JSON_INDENT: '2',
  LOCK_TIMEOUT: '43200',
  OPT_OUT_ERROR_LOGGING: 'false',
  QUERY_TAG: '',
  QUOTED_IDENTIFIERS_IGNORE_CASE: 'false',
  READ_CONSISTENCY_MODE: 'SESSION',
  ROWS_PER_RESULTSET: '0',
  STATEMENT_QUEUED_TIMEOUT_IN_SECONDS: '0',
  STATEMENT_TIMEOUT_IN_SECONDS: '172800',
  TIMESTAMP_INPUT_FORMAT: 'AUTO',
  TIMEZONE: 'America/Los_Angeles',
  TRANSACTION_ABORT_ON_ERROR: 'false',
  WEEK_START: '0',
};
