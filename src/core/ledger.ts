import type { Unit } from './calendar.js';
import type { QueryResult } from './catalog.js';
import { bucketAt, bucketSql } from './cursors.js';
import { checkFormat, FORMAT } from './formats.js';
import { hash } from './hash.js';
import { type Interval, union } from './intervals.js';
import { type ModelState, NO_STATE, withMarks } from './model-state.js';
import { ROWS_VARIABLE, type Step } from './script.js';
import { qualified, quoteName, quoteText, type Relation, timestampLiteral } from './sql-text.js';

/** Tidemark's own schema, in each database that it builds in. */
export const LEDGER_SCHEMA = 'TIDEMARK';
export const RECEIPT_RETENTION_DAYS = 90;
const PRUNE_EVERY_VERSIONS = 500;

/** Tidemark's tables for one model. */
export interface Ledger {
  readonly target: Relation;
  /** One row. A table of its own, because Snowflake locks whole tables. */
  readonly fence: Relation;
  readonly receipts: Relation;
  /** How the name of every replacement of the target starts. */
  readonly asides: Relation;
  /** How the name of every temporary table of a batch starts. */
  readonly stages: Relation;
}

export const receiptsOf = (database: string): Relation => ({
  database,
  schema: LEDGER_SCHEMA,
  name: 'RECEIPTS',
});

export function ledgerOf(target: Relation): Ledger {
  const receipts = receiptsOf(target.database);
  const id =
    `${target.name.replace(/\W/g, '_').slice(0, 100)}_${hash(qualified(target), 10)}`.toUpperCase();
  const own = (name: string) => ({ ...receipts, name });
  return {
    target,
    receipts,
    fence: own(`FENCE_${id}`),
    asides: own(`ASIDE_${id}_`),
    stages: own(`STAGE_${id}_`),
  };
}

/** A temporary table that no other attempt can fill or drop. `part` tells one attempt's stages apart. */
export const stageOf = ({ stages }: Ledger, attempt: string, part?: 'KEYS' | 'COPY'): Relation => ({
  ...stages,
  name: `${stages.name}${attempt.toUpperCase()}${part ? `_${part}` : ''}`,
});

/** Unique to the attempt, and says which version it was planned from. */
export const asideName = (ledger: Ledger, version: number, attempt: string): string =>
  `${ledger.asides.name}${version}_${attempt.toUpperCase()}`;

export const asideVersion = (ledger: Ledger, name: string): number =>
  Number.parseInt(name.slice(ledger.asides.name.length), 10);

export const createSchemaSql = ({ database, schema }: Relation): string =>
  `create schema if not exists ${quoteName(database)}.${quoteName(schema)}`;

export const createLedgerSql = ({ fence, receipts }: Ledger): string[] => [
  createSchemaSql(receipts),
  `create table if not exists ${qualified(receipts)} (format integer, model varchar, relation varchar, version integer, ` +
    'work_id varchar, run_id varchar, attempt varchar, task varchar, start_ms integer, end_ms integer, ' +
    'row_count integer, started_at timestamp_ntz, committed_at timestamp_ntz)',
  // Made with its row in one statement, so there is never a fence with none or two.
  `create table if not exists ${qualified(fence)} as select 0::integer as version, null::varchar as state, ` +
    'null::varchar as watermark, null::varchar as touched',
];

/** Proof that a batch committed. */
export interface Receipt {
  readonly model: string;
  readonly version: number;
  readonly workId: string;
  readonly runId: string;
  readonly attempt: string;
  readonly task: string;
  readonly range?: Interval | undefined;
  readonly startedAtMs: number;
}

/** Moves the fence to `next`, but only from the version before it. */
export function fenceStep({ fence }: Ledger, next: ModelState): Step {
  const state = quoteText(JSON.stringify({ format: FORMAT, ...next, watermark: undefined }));
  return {
    kind: 'fence',
    sql: `update ${qualified(fence)} set version = ${next.version}, state = ${state}, touched = null where version = ${next.version - 1}`,
  };
}

export function receiptStep(
  { receipts, target }: Ledger,
  receipt: Receipt,
  rows = ROWS_VARIABLE,
): Step {
  const { model, version, workId, runId, attempt, task, range, startedAtMs } = receipt;
  const values = [
    FORMAT,
    ...[model, qualified(target)].map(quoteText),
    version,
    ...[workId, runId, attempt, task].map(quoteText),
    range?.startMs ?? 'null',
    range?.endMs ?? 'null',
    rows,
    timestampLiteral(startedAtMs),
    'current_timestamp()::timestamp_ntz',
  ];
  return { kind: 'receipt', sql: `insert into ${qualified(receipts)} select ${values.join(', ')}` };
}

/** Now and then, and outside the transaction: a DELETE locks the table that all models share. */
export function pruneSql({ receipts, target }: Ledger, version: number): string[] {
  // A replacement takes two versions in one script, so either of two may be its turn.
  if (version < PRUNE_EVERY_VERSIONS || version % PRUNE_EVERY_VERSIONS > 1) return [];
  const old = `committed_at < dateadd(day, -${RECEIPT_RETENTION_DAYS}, current_timestamp()::timestamp_ntz)`;
  return [
    `delete from ${qualified(receipts)} where relation = ${quoteText(qualified(target))} and ${old}`,
  ];
}

/** Stores a value that only the warehouse knows with the commit, and hands it back as a note. */
export const rememberSteps = (
  { fence }: Ledger,
  column: 'watermark' | 'touched',
  query: string,
): Step[] => [
  { kind: 'run', sql: `update ${qualified(fence)} set ${column} = (${query})` },
  { kind: 'note', label: column, sql: `select ${column} from ${qualified(fence)}` },
];

/** A query for the `touched` column: the units that these event times fall in. */
export const touchedSql = (timesQuery: string, unit: Unit): string =>
  `select '${unit} ' || listagg(distinct to_varchar(${bucketSql('tidemark_time', unit)}), ' ') from (${timesQuery}) as times`;

/** The state with the values that `rememberSteps` stored beside it. */
export function withRemembered(
  state: ModelState,
  { watermark, touched }: Readonly<Partial<Record<'watermark' | 'touched', string | null>>>,
): ModelState {
  const [unit, ...starts] = touched?.trim().split(' ') ?? [];
  const changed = union(starts.map((startMs) => bucketAt(Number(startMs), unit as Unit)));
  return withMarks(
    { ...state, watermark: watermark ?? state.watermark },
    { changed, restated: [] },
  );
}

export const readFenceSql = ({ fence }: Ledger): string =>
  `select state, watermark, touched from ${qualified(fence)}`;

export function stateIn({ fence }: Ledger, { rows }: QueryResult): ModelState {
  const [json, watermark, touched] = rows[0] ?? [];
  if (json === null || json === undefined) return NO_STATE;
  const { format, ...state } = JSON.parse(json) as ModelState & { format: unknown };
  checkFormat(`the fence row in ${qualified(fence)}`, format);
  return withRemembered(state, { watermark, touched });
}

export type StoredReceipt = Pick<Receipt, 'version' | 'runId' | 'attempt' | 'task' | 'range'> & {
  readonly rows: number;
};

export const readReceiptsSql = (
  { receipts, target }: Ledger,
  workId: string,
  afterVersion: number,
): string =>
  `select format, version, run_id, attempt, task, start_ms, end_ms, row_count from ${qualified(receipts)} ` +
  `where relation = ${quoteText(qualified(target))} and version > ${afterVersion} and work_id = ${quoteText(workId)} order by version`;

export const receiptsIn = ({ rows }: QueryResult): StoredReceipt[] =>
  rows.map(([format, version, runId, attempt, task, startMs, endMs, rowCount]) => {
    checkFormat('a receipt', Number(format));
    return {
      version: Number(version),
      runId: runId ?? '',
      attempt: attempt ?? '',
      task: task ?? '',
      range: startMs === null ? undefined : { startMs: Number(startMs), endMs: Number(endMs) },
      rows: Number(rowCount),
    };
  });
