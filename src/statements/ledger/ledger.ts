import * as z from 'zod/mini';
import { isRecord } from '../../base/is-record.js';
import { checkStored, describeDamage, parseStoredJson, text } from '../../base/schema.js';
import { digits } from '../../changes/schemas.js';
import { modelState, oldState } from '../../planning/state-schema.js';
import { joinEntriesSql, readFindings } from '../../changes/findings.js';
import { upgradeState, upgradeTask } from '../../planning/format-1.js';
import { applyFindings, type ModelState, NO_STATE } from '../../planning/model-state.js';
import type { QueryResult } from '../../sql-text/catalog.js';
import { logChange } from '../../time/change-log.js';
import { checkFormat, FORMATS } from '../../base/formats.js';
import { hash } from '../../base/hash.js';
import { ALL_TIME, type Interval } from '../../time/intervals.js';
import { ROWS_VARIABLE, type Step } from '../../sql-text/script.js';
import { qualified, quoteText, type Relation, timestampLiteral } from '../../sql-text/quoting.js';
import { createSchemaSql } from '../ddl/tables.js';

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
  /** How the names of its shadows, its journal and its held groups start. */
  readonly sideTables: Relation;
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
    sideTables: own(`SIDE_${id}_`),
  };
}

/** A temporary table that no other attempt can fill or drop. `part` tells one attempt's stages apart. */
export const stageOf = ({ stages }: Ledger, attempt: string, part?: string): Relation => ({
  ...stages,
  name: `${stages.name}${attempt.toUpperCase()}${part ? `_${part}` : ''}`,
});

/** Unique to the attempt, and says which version it was planned from. */
export const replacementName = (ledger: Ledger, version: number, attempt: string): string =>
  `${ledger.asides.name}${version}_${attempt.toUpperCase()}`;

export const sideTableName = (
  ledger: Ledger,
  version: number,
  attempt: string,
  part: string,
): string => `${ledger.sideTables.name}${version}_${attempt.toUpperCase()}_${part}`;

/** The version that an aside or a side table was planned from. */
export function plannedVersion({ asides, sideTables }: Ledger, name: string): number {
  const prefix = name.startsWith(asides.name) ? asides.name : sideTables.name;
  return Number.parseInt(name.slice(prefix.length), 10);
}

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
  const state = quoteText(
    JSON.stringify({ format: FORMATS.fence, ...next, watermark: undefined, token: undefined }),
  );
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
    FORMATS.receipt,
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

/** Stores the mark, which only the warehouse knows, with the commit, and hands it back as a note. */
export const storeWatermarkSteps = ({ fence }: Ledger, query: string): Step[] => [
  { kind: 'run', sql: `update ${qualified(fence)} set watermark = (${query})` },
  { kind: 'note', label: 'watermark', sql: `select watermark from ${qualified(fence)}` },
];

/** The same for findings, each an expression. They are kept in the fence's column `touched`. */
export const storeFindingsSteps = ({ fence }: Ledger, findings: readonly string[]): Step[] =>
  findings.length === 0
    ? []
    : [
        {
          kind: 'run',
          sql: `update ${qualified(fence)} set touched = ${joinEntriesSql(findings)}`,
        },
        { kind: 'note', label: 'findings', sql: `select touched from ${qualified(fence)}` },
      ];

/** What a script hands back about its commit. */
export type CommitNotes = Readonly<
  Partial<Record<'watermark' | 'findings' | 'token', string | null>>
>;

/** The state with the values that were stored beside it. */
export function applyNotes(state: ModelState, notes: CommitNotes): ModelState {
  const findings = readFindings(notes.findings ?? '');
  // Which of its time a write by key reached is not known. Its journal says which rows.
  const isRestated = (findings.topUp?.requested ?? 0) > 0 && findings.toppedUpTime.length === 0;
  return {
    ...state,
    watermark: notes.watermark ?? state.watermark,
    token: notes.token ?? state.token,
    coverage: applyFindings(state.coverage, findings),
    changes: logChange(state.changes, state.version, findings.toppedUpTime),
    restatements: logChange(state.restatements, state.version, isRestated ? [ALL_TIME] : []),
  };
}

export const readFenceSql = ({ fence }: Ledger): string =>
  `select state, watermark, touched from ${qualified(fence)}`;

export function stateIn({ fence }: Ledger, { rows }: QueryResult): ModelState {
  const [json, watermark, findings] = rows[0] ?? [];
  if (json === null || json === undefined) return NO_STATE;
  const place = {
    what: `the fence row in ${qualified(fence)}`,
    hint: "restore it with Time Travel, or drop that table: the model's own is then adopted as it stands",
  };
  const stored = parseStoredJson(json, place);
  if (!isRecord(stored)) throw describeDamage(place, 'it is not an object');
  const { format, ...state } = stored;
  checkFormat('fence', place.what, format);
  if (format === 1) {
    checkStored(oldState, state, place);
    return applyNotes(upgradeState(state), { watermark });
  }
  checkStored(modelState, state, place);
  return applyNotes(state, { watermark, findings });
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

const RECEIPT_PLACE = {
  what: `a receipt in ${LEDGER_SCHEMA}.RECEIPTS`,
  hint: 'restore that table with Time Travel, or start a new run in place of a retry',
};

const receiptRow = z.lazy(() => {
  const bound = z.nullable(digits);
  return z.object({
    version: digits,
    runId: text,
    attempt: text,
    task: text,
    startMs: bound,
    endMs: bound,
    rowCount: bound,
  });
});

export const receiptsIn = ({ rows }: QueryResult): StoredReceipt[] =>
  rows.map(([format, version, runId, attempt, task, startMs, endMs, rowCount]) => {
    checkFormat('receipt', 'a receipt', Number(format));
    const row = { version, runId, attempt, task, startMs, endMs, rowCount };
    checkStored(receiptRow, row, RECEIPT_PLACE);
    return {
      version: Number(version),
      runId: row.runId,
      attempt: row.attempt,
      task: upgradeTask(row.task),
      range: startMs === null ? undefined : { startMs: Number(startMs), endMs: Number(endMs) },
      rows: Number(rowCount),
    };
  });
