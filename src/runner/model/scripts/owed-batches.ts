import { ownRepair } from '../../../planning/build-request.js';
import { encodeEffect } from '../../../changes/effect-code.js';
import { joinEntriesSql, readFindings } from '../../../changes/findings.js';
import { mapRanges, owedRanges, withoutRanges } from '../../../changes/owed.js';
import { countUnits } from '../../../time/calendar.js';
import { intersect } from '../../../time/intervals.js';
import { stageOf, storeFindingsSteps } from '../../../statements/ledger/ledger.js';
import { qualified } from '../../../sql-text/quoting.js';
import { fillSteps, run } from '../../../statements/write/write.js';
import type { SlicedModel } from '../../../planning/batches.js';
import {
  applyFindings,
  boundCoverage,
  type Coverage,
  recordWrite,
} from '../../../planning/model-state.js';
import { takeUnits } from '../../../planning/batch-ranges.js';
import { changedRowsFindings } from '../../../statements/replace/changed-rows.js';
import { heldFindings, writtenFindings } from '../../../statements/ledger/findings.js';
import { replace } from '../../../statements/replace/replace.js';
import { owedGroupsSql, owedTimeFindings } from '../../../statements/replace/scope-groups.js';
import { prepareBatch } from './write.js';
import { stateWithCoverage, transaction } from './commit.js';
import { setUpComparison } from './comparison.js';
import {
  advanced,
  type Following,
  type Job,
  type Position,
  type Prepared,
  type TaskOf,
} from '../../records/build-plan.js';
import { noteTokenSteps } from './journal.js';
import { fitTable } from '../queries/query.js';
import { describeBatch, oneByOne, renderBatch, renderCombined } from '../queries/batch-query.js';
import { changeStages, reachableFrom, sideTable } from './top-up.js';
import { prepareCommit } from './rowless-commits.js';
import type { Work } from '../context.js';

/** Stores the batches that changed rows reach as owed, in the commit that moves the positions past them. */
export function prepareObservation(
  work: Work,
  { build }: SlicedModel,
  at: Position,
  follow: Following,
): Prepared {
  const { job, attempt } = at;
  const reachable = reachableFrom(work, follow, job.columns ?? [], attempt);
  const { changed } = reachable;
  const stages = changeStages(changed);
  const findings = [
    ...owedTimeFindings(reachable, build.slicing.unit),
    ...changed.flatMap((input) => changedRowsFindings(input, sideTable(work))),
  ];
  const state = stateWithCoverage(work, { ...job, coverage: follow.coverage }, at.state);
  const body = [
    ...storeFindingsSteps(work.ledger, findings),
    ...changed.flatMap(({ advance }) => advance.map(run)),
  ];
  const steps = [
    ...follow.shadows.map(run),
    ...stages.flatMap(
      ({ name, query }) =>
        fillSteps(`create or replace temporary table ${name}`, name, query, false).before,
    ),
    ...transaction(work, { attempt, task: 'observe', state, body }),
    ...noteTokenSteps(work),
  ];
  const prepared = prepareCommit(work, at, steps, state, advanced(job));
  return {
    ...prepared,
    script: {
      ...prepared.script,
      cleanup: stages.map(({ name }) => `drop table if exists ${name}`),
    },
  };
}

/** The coverage that an observation would store, found without storing anything. */
export async function previewObservation(
  work: Work,
  { build }: SlicedModel,
  job: Job,
  follow: Following,
): Promise<Coverage> {
  const findings = owedTimeFindings(
    reachableFrom(work, follow, job.columns ?? []),
    build.slicing.unit,
  );
  if (findings.length === 0) return follow.coverage;
  const { rows } = await work.session.query(`select ${joinEntriesSql(findings)}`);
  return applyFindings(follow.coverage, readFindings(rows[0]?.[0] ?? ''));
}

/** Compares the next owed batch with the model's query, or as many as may share a statement. */
export async function prepareOwedBatches(
  work: Work,
  model: SlicedModel,
  at: Position,
  task: TaskOf<'owed'>,
): Promise<Prepared> {
  const { ledger, order } = work;
  const { slicing, onSchemaChange } = model.build;
  const { job, state, attempt } = at;
  const all = mapRanges(task.owed, (ranges) => intersect(ranges, [task.range]));
  const due = owedRanges(all);
  if (!due[0])
    return {
      script: { steps: [], cleanup: [] },
      attempt: { id: attempt, job: advanced(job), written: [] },
    };
  const [first, rest] = takeUnits(
    slicing,
    { ...task.range, startMs: due[0].startMs },
    task.unitsMax,
  );
  const owed = mapRanges(all, (ranges) => intersect(ranges, [first]));
  const ranges = owedRanges(owed);
  const window = { startMs: first.startMs, endMs: ranges.at(-1)?.endMs ?? first.endMs };
  const options = { incremental: job.hasRows, window };
  const rendered =
    slicing.style === 'microbatch' && countUnits(slicing.unit, [window]) > 1
      ? await renderCombined(work, slicing.combine?.shape, options)
      : await renderBatch(work, options);
  if (!rendered)
    return prepareOwedBatches(work, model, { ...at, job: oneByOne(job) }, { ...task, unitsMax: 1 });
  const described = await describeBatch(work, job, slicing, { rendered, options, rest });
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, at, ledger.target, described.columns, onSchemaChange);

  const [only] = owed.length === 1 && ranges.length === 1 ? owed : [];
  const groups = qualified(stageOf(ledger, attempt, 'KEYS'));
  const reach = only ? { everywhere: String(encodeEffect(only)) } : { groups };
  const isAsked =
    ownRepair(order) !== undefined && owed.every(({ cause }) => cause === 'requested');
  const { comparison, coverage } = setUpComparison(
    work,
    { ...at, job: fitted },
    {
      scope: { by: { unit: slicing.unit }, within: window, ...reach },
      site,
      coverage: { ...job.coverage, owed: withoutRanges(job.coverage.owed, ranges) },
      isAsked,
    },
  );
  const guard = { removedBefore: at.removedRows ?? 0, isEmptying: task.isEmptying };
  const write = replace(
    comparison,
    { sql: rendered.sql, selected: site.selected },
    isAsked || order.allowRemoval ? undefined : guard,
  );
  const stages = only
    ? write.stages
    : [{ name: groups, query: owedGroupsSql(owed, slicing.unit) }, ...write.stages];
  const restated = owedRanges(owed.filter(({ cause }) => cause === 'requested'));
  const next = stateWithCoverage(work, { ...job, coverage: boundCoverage(coverage) }, state);
  return prepareBatch(work, at, {
    task: 'top-up',
    options,
    range: isAsked && only ? window : undefined,
    table: ledger.target,
    alter,
    tested: at.tested,
    writes: [{ ...write, stages }],
    findings: [
      ...writtenFindings(comparison.differences, slicing.unit),
      ...heldFindings(model, comparison.held, order.nowMs),
    ],
    unpinned: [],
    state: recordWrite(next, { changed: [], restated }, at.baseVersion),
    job: { ...advanced(fitted, ...(rest ? [{ ...task, range: rest }] : [])), coverage, described },
  });
}
