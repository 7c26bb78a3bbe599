import { redoesPast } from '../../../planning/build-request.js';
import type { Incremental } from '../../../manifest/build.js';
import { ALL_TIME, union } from '../../../time/intervals.js';
import { stageOf } from '../../../statements/ledger/ledger.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified, quoteText, type Relation } from '../../../sql-text/quoting.js';
import { isPastMarkSql } from '../../../statements/write/watermark.js';
import { run, type Site, type Write } from '../../../statements/write/write.js';
import { owedRanges } from '../../../changes/owed.js';
import { type Coverage, recordWrite } from '../../../planning/model-state.js';
import {
  type ChangedInput,
  changedRowsFindings,
  readChangedInputs,
} from '../../../statements/replace/changed-rows.js';
import { heldFindings, writtenFindings } from '../../../statements/ledger/findings.js';
import { replace } from '../../../statements/replace/replace.js';
import { keyedScopeSql, type Reachable } from '../../../statements/replace/scope-groups.js';
import { prepareBatch } from './write.js';
import { stateWithCoverage } from './commit.js';
import { setUpComparison, storedColumns } from './comparison.js';
import { cutInputs, type FullQuery, renderFullQuery } from '../queries/full-query.js';
import { advanced, type Following, type Position, type Prepared, type TaskOf } from '../../records/build-plan.js';
import { describeQuery, fitTable } from '../queries/query.js';
import type { Work } from '../context.js';

/** What a script adds to the model's own write, if it has one. */
export interface TopUp {
  readonly write: Write;
  readonly findings: readonly string[];
  /** Moves the shadows on. It comes last, since findings read them. */
  readonly advance: readonly Step[];
  readonly coverage: Coverage;
}

interface TopUpRequest {
  readonly follow: Following;
  readonly site: Site;
  readonly full: FullQuery;
  readonly watermark: string | undefined;
  /** What the model's own query has staged. */
  readonly ownRows?: string;
}

/** The model's changed inputs, with all that is needed to trace them to its rows. */
export function reachableFrom(
  work: Work,
  { plan, coverage }: Following,
  columns: Reachable['columns'],
  attempt?: string,
): Reachable {
  const { model, ledger } = work;
  const stageFor =
    attempt === undefined
      ? undefined
      : (index: number) => stageOf(ledger, attempt, `CHANGES_${index}`);
  const relations = model.traits.inputs.flatMap(({ name }) => {
    const relation = coverage.positions[name]?.relation;
    return relation ? [[name, relation] as const] : [];
  });
  const changed = readChangedInputs(model, plan.reads, sideTable(work), stageFor);
  return {
    model,
    plan,
    changed,
    relations: new Map(relations),
    table: qualified(ledger.target),
    columns,
  };
}

export const sideTable =
  ({ ledger }: Work) =>
  (name: string): Relation => ({ ...ledger.sideTables, name });

export const changeStages = (changed: readonly ChangedInput[]): Write['stages'] =>
  changed.map(({ from, query }) => ({ name: from, query }));

/** Compares the keys that the changes reach, and those that the model's own query wrote, with its whole query. */
export async function planTopUp(
  work: Work,
  build: Incremental,
  at: Position,
  { follow, site, full, ownRows, watermark }: TopUpRequest,
): Promise<TopUp> {
  const { model, ledger, order } = work;
  const { plan } = follow;
  const columns = storedColumns(at.job.columns, site);
  const reachable = { ...reachableFrom(work, follow, columns, at.attempt), table: site.table };
  const key = scopeKeyFor(work, build);
  const sources = {
    key,
    query: full.sql,
    ownRows,
    pendingRows: full.pendingRows,
    excusesRepeats: full.excusesRepeats,
  };
  const found = keyedScopeSql(reachable, sources);
  const groups = qualified(stageOf(ledger, at.attempt, 'KEYS'));
  const isNarrow =
    found.groups !== undefined && found.everywhere === undefined && plan.ranges.length === 0;
  const unstaged = () => keyedScopeSql(reachableFrom(work, follow, columns), sources).groups ?? '';
  const cut =
    isNarrow && plan.cutsInputs
      ? await cutInputs(work, build, full, { groups, unstaged, columns })
      : undefined;

  const updates = reachable.changed.map(
    ({ from }) => `(select count_if(tidemark_kind = 'update') from ${from}) > 0`,
  );
  const { comparison, coverage } = setUpComparison(work, at, {
    scope: {
      by: { key },
      groups: found.groups && groups,
      everywhere: found.everywhere ?? (found.groups ? undefined : 'null'),
    },
    site,
    coverage: follow.coverage,
    isAsked: plan.isAsked,
    unread: unreadSql(work, build, watermark, site),
    findsUpdates: updates.length > 0 ? `(${updates.join(' or ')})` : undefined,
  });
  // What a person names is theirs to remove. A repair has been held against the guard already.
  const isGuarded = !order.allowRemoval && !(redoesPast(order) && plan.isAsked);
  const guard = isGuarded ? { removedBefore: 0, isEmptying: false } : undefined;
  const write = replace(comparison, { sql: cut?.sql ?? full.sql, selected: site.selected }, guard);
  return {
    write: {
      ...write,
      stages: [
        ...changeStages(reachable.changed),
        ...(found.groups ? [{ name: groups, query: found.groups }] : []),
        ...write.stages,
      ],
      before: [...(cut?.checks ?? []), ...(write.before ?? [])],
    },
    findings: [
      ...reachable.changed.flatMap((input) => changedRowsFindings(input, sideTable(work))),
      ...writtenFindings(comparison.differences, undefined),
      ...heldFindings(model, comparison.held, order.nowMs),
    ],
    advance: reachable.changed.flatMap(({ advance }) => advance.map(run)),
    coverage,
  };
}

function scopeKeyFor({ model }: Work, { strategy }: Incremental): readonly string[] {
  if ('uniqueKey' in strategy) return strategy.uniqueKey;
  const { rows, history } = model.traits;
  return (history.insertOnly ? rows?.identity : undefined) ?? rows?.scopeKey ?? [];
}

/** An append's own query will add the rows past its mark, so nothing else may. */
function unreadSql(
  { ledger }: Work,
  { watermark, strategy }: Incremental,
  planned: string | undefined,
  site: Site,
): string | undefined {
  if (!watermark || strategy.name !== 'append') return undefined;
  const known = planned === undefined ? 'null' : quoteText(planned);
  const mark = `coalesce((select max(watermark) from ${qualified(ledger.fence)}), ${known})`;
  return `coalesce(${isPastMarkSql(watermark, site.selected, mark)}, false)`;
}

/** A top-up with no query of the model's own before it. */
export async function prepareTopUp(
  work: Work,
  build: Incremental,
  at: Position,
  { follow, watermark }: TaskOf<'top-up'>,
): Promise<Prepared> {
  const { ledger, order } = work;
  const { job, state } = at;
  const full = await renderFullQuery(work, build, state);
  const described = await describeQuery(work, { ...job, hasRows: false }, full);
  const {
    site,
    alter,
    job: fitted,
  } = fitTable(work, at, ledger.target, described.columns, build.onSchemaChange);
  const topUp = await planTopUp(
    work,
    build,
    { ...at, job: fitted },
    { follow, site, full, watermark },
  );
  const coverage = { ...topUp.coverage, done: job.coverage.done, stale: job.coverage.stale };
  const { plan } = follow;
  const requested = union(
    owedRanges(plan.ranges.filter(({ cause }) => cause === 'requested')),
    plan.everywhere?.cause === 'requested' ? [ALL_TIME] : [],
  );
  const written = order.kind === 'repair' ? order.times : owedRanges(plan.ranges);
  const [first, last] = [written[0], written.at(-1)];
  return prepareBatch(work, at, {
    task: 'top-up',
    options: { incremental: build.slicing !== undefined },
    range: first && last && { startMs: first.startMs, endMs: last.endMs },
    written,
    table: ledger.target,
    create: follow.shadows,
    alter,
    writes: [topUp.write],
    findings: topUp.findings,
    advance: topUp.advance,
    state: recordWrite(stateWithCoverage(work, { ...job, coverage }, state), {
      changed: [],
      restated: requested,
    }),
    job: { ...advanced(fitted), coverage },
  });
}
