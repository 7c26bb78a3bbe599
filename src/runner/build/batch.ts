import type { Interval } from '../../core/intervals.js';
import { stageOf } from '../../core/ledger.js';
import type { ModelState } from '../../core/model-state.js';
import type { Script, Step } from '../../core/script.js';
import { qualified, type Relation } from '../../core/sql-text.js';
import { cloneSql, grantSql } from '../../core/strategies/tables.js';
import {
  addFailuresSteps,
  storeFailuresSteps,
  testSteps,
} from '../../core/strategies/test-steps.js';
import { fillSteps, run, type Write } from '../../core/strategies/write.js';
import type { RenderOptions } from '../../render/contract.js';
import { committed, ledgerSteps, tidySteps, transaction } from './commit.js';
import { hooksOf, NO_HOOKS } from './hooks.js';
import { type Job, type Prepared, writesRows } from './job.js';
import { publication, withRefill } from './publish.js';
import { testsOf } from './tests.js';
import type { Work } from './work.js';

/** What a strategy makes of one batch. */
export interface Batch {
  readonly attempt: string;
  readonly task: string;
  readonly options: RenderOptions;
  /** The range in its receipt, and those that it puts in the live table. */
  readonly range?: Interval | undefined;
  readonly written?: readonly Interval[] | undefined;
  /** The table that it writes to. */
  readonly table: Relation;
  /** The table is new, and this is all of it. */
  readonly whole?: { readonly create: string; readonly query: string } | undefined;
  /** DDL for before the stages are filled, and for after. */
  readonly create?: readonly string[] | undefined;
  readonly alter?: readonly string[] | undefined;
  readonly write?: Write | undefined;
  /** Runs before the write. */
  readonly first?: readonly Step[] | undefined;
  /** Earlier batches of this run have stored their failing rows. */
  readonly tested?: boolean | undefined;
  readonly state: ModelState;
  /** The job after it. */
  readonly job: Job;
}

/** One script: stage, DDL, begin, fence, hooks, write, tests, receipt, commit, and what follows. */
export async function prepareBatch(work: Work, job: Job, batch: Batch): Promise<Prepared> {
  const { model, ledger } = work;
  const { attempt, task, range, table, whole, write } = batch;
  const state = withRefill(work, job, batch.state, batch.job.columns);
  const last = !batch.job.tasks.some(writesRows);
  // Hooks always name the live table, which a replacement has become by the time a post-hook runs.
  const hookOptions = { ...batch.options, self: undefined, inputs: undefined };
  const pre = job.begun ? NO_HOOKS : await hooksOf(work, 'pre', hookOptions);
  const post = last ? await hooksOf(work, 'post', hookOptions) : NO_HOOKS;
  const tests = await testsOf(
    work,
    job,
    { table: qualified(table), newRows: write?.newRows, last },
    hookOptions,
  );

  const storing = tests.flatMap((each) =>
    batch.tested && each.test.scope === 'batch' ? addFailuresSteps(each) : storeFailuresSteps(each),
  );

  const deferred = pre.inside.length > 0;
  const stages = (write?.stages ?? []).map(({ name, query }) =>
    fillSteps(`create or replace temporary table ${name}`, name, query, deferred),
  );
  const fills = whole ? [fillSteps(whole.create, qualified(table), whole.query, deferred)] : stages;
  const rows = [
    ...fills.flatMap(({ inside }) => inside),
    ...(batch.first ?? []),
    ...(write?.steps ?? []),
  ];
  const body: Step[] = [
    ...pre.inside.map(run),
    ...rows,
    ...(whole ? [{ kind: 'count' as const, sql: `select count(*) from ${qualified(table)}` }] : []),
    ...(state.intent ? [] : post.inside.map(run)),
    ...tests.flatMap(testSteps),
  ];
  const published = publication(
    work,
    job,
    { attempt, state, body: post.inside.map(run) },
    { storage: model.storage, columns: batch.job.columns },
  );
  const steps = [
    ...ledgerSteps(work, job),
    ...(batch.create ?? []).map(run),
    ...fills.flatMap(({ before }) => before),
    ...(batch.alter ?? []).map(run),
    ...transaction(work, { attempt, task, range, state, body }),
    ...storing,
    ...published.steps,
    ...tidySteps(work, job, published.state),
    ...(last ? [...grantSql(model, work.grantedBefore), ...post.outside].map(run) : []),
  ];
  const cleanup = (write?.stages ?? []).map(({ name }) => `drop table if exists ${name}`);
  const redo = [
    ...stages.flatMap(({ before }) => before),
    ...rows.filter((step) => !(batch.first ?? []).includes(step)),
  ];
  return {
    script: { steps, cleanup },
    attempt: {
      id: attempt,
      state: published.state,
      job: { ...committed(batch.job, published.state), begun: true, fresh: job.aside && job.fresh },
      window: batch.options.window,
      written: batch.written ?? [],
      aside: table.name.startsWith(ledger.asides.name) ? table.name : undefined,
      rehearsal: rehearsalOf(work, batch, { steps: redo, cleanup }, storing),
    },
  };
}

/** A refused batch is rolled back, failing rows and all. To store them, it is written again to a copy. */
function rehearsalOf(
  { model, ledger }: Work,
  { table, attempt }: Batch,
  write: Script,
  storing: readonly Step[],
): Script | undefined {
  if (storing.length === 0) return undefined;
  const copy = stageOf(ledger, attempt, 'COPY');
  const onCopy = [...write.steps, ...storing].flatMap((step) =>
    step.kind === 'run' || step.kind === 'write'
      ? [run(step.sql.replaceAll(qualified(table), () => qualified(copy)))]
      : [],
  );
  const clone = cloneSql(
    { ...model.storage, iceberg: undefined, transient: false },
    table,
    copy,
  ).replace(' table ', ' temporary table ');
  return {
    steps: [run(clone), ...onCopy],
    cleanup: [...write.cleanup, `drop table if exists ${qualified(copy)}`],
  };
}
