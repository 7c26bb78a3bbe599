import { ModelError } from '../../../base/errors.js';
import { asideName } from '../../../statements/ledger/ledger.js';
import { boundCoverage, type ModelState, NO_MARKS } from '../../../planning/model-state.js';
import { acceptHeldSql } from '../../../statements/replace/held-groups.js';
import type { Step } from '../../../sql-text/script.js';
import { qualified, quoteName, type Relation } from '../../../sql-text/quoting.js';
import { alterTableSql, cloneSql } from '../../../statements/ddl/tables.js';
import { run } from '../../../statements/write/write.js';
import {
  committed,
  ledgerSteps,
  nextState,
  stateWithCoverage,
  tidySteps,
  transaction,
} from './commit.js';
import { hooksOf, NO_HOOKS } from '../queries/hooks.js';
import { noteTokenSteps } from './journal.js';
import { advanced, type Job, type Position, type Prepared, type TaskOf } from '../../records/build-plan.js';
import { publication, withRefill } from './publish.js';
import { readFence } from '../survey.js';
import type { Work } from '../context.js';

/** A script that commits `state` and writes no rows. */
export const prepareCommit = (
  work: Work,
  { job, attempt }: Position,
  steps: readonly Step[],
  state: ModelState,
  after: Job,
): Prepared => ({
  script: {
    steps: [...ledgerSteps(work, job), ...steps, ...tidySteps(work, job, state)],
    cleanup: [],
  },
  attempt: { id: attempt, state, job: committed(after, state), written: [] },
});

/** Stores what planning found, gives up a replacement, or only fences out a query that may still run. */
export function prepareRemember(work: Work, at: Position, { news }: TaskOf<'remember'>): Prepared {
  const { job, attempt } = at;
  const next = news
    ? stateWithCoverage(work, { ...job, coverage: boundCoverage(job.coverage) }, at.state)
    : nextState(work, at.state);
  const state = { ...next, aside: undefined };
  const { heldTable } = job.coverage;
  const { order } = work;
  const accepts =
    news && order.kind === 'settle' && order.how === 'accepted' && heldTable !== undefined;
  const body = accepts
    ? [run(acceptHeldSql(qualified({ ...work.ledger.sideTables, name: heldTable })))]
    : [];
  const steps = [
    ...(news ? job.shadows.map(run) : []),
    ...transaction(work, { attempt, task: 'remember', state, body }),
    // An edit by hand has been noted, and must not be found again.
    ...(news && state.coverage.editedVersion === state.version ? noteTokenSteps(work) : []),
  ];
  return prepareCommit(work, at, steps, state, advanced(job));
}

/** Finishes what a script that was cut off had committed to. Post-hooks belong to the work that built it. */
export async function preparePublish(
  work: Work,
  at: Position,
  task: TaskOf<'publish'>,
): Promise<Prepared> {
  const { job, state, attempt } = at;
  if (!task.storage) await checkNotLost(work, at);
  const isOwn = state.intent?.workId === work.order.workId;
  const post = isOwn ? await hooksOf(work, 'post', { incremental: false }) : NO_HOOKS;
  const published = publication(work, job, { attempt, state, body: post.inside.map(run) }, task);
  return prepareCommit(
    work,
    at,
    [...published.steps, ...noteTokenSteps(work)],
    published.state,
    advanced(job),
  );
}

/** A refill drops its replacement only after clearing the intent, so if the intent stands, the rows are lost. */
async function checkNotLost({ session, ledger }: Work, { job, state }: Position): Promise<void> {
  if (!state.intent?.refills || job.existing.target?.kind !== 'table') return;
  if ((await readFence(session, ledger)).version !== state.version) return;
  const aside = qualified({ ...ledger.asides, name: state.intent.name });
  throw new ModelError(
    `its rebuilt rows were dropped before they were published. Run UNDROP TABLE ${aside}, or drop ${qualified(ledger.target)} to have it built again`,
  );
}

/** Changes the table's shape in the only way that can be fenced: by making another, and publishing it. */
export function prepareReplacement(
  work: Work,
  at: Position & { readonly task: string; readonly after: Job },
  make: (aside: Relation) => string[],
): Prepared {
  const { ledger, model } = work;
  const { job, attempt, task } = at;
  const aside = { ...ledger.asides, name: asideName(ledger, at.state.version, attempt) };
  const { columns } = at.after;
  const intended = {
    ...nextState(work, at.state),
    intent: { name: aside.name, workId: '', marks: NO_MARKS },
  };
  // A reshape starts from a clone of the table, which has its policies and tags.
  const state = task === 'reshape' ? intended : withRefill(work, job, intended, columns);
  const published = publication(
    work,
    job,
    { attempt, state, body: [] },
    { storage: model.storage, columns },
  );
  const steps = [
    ...make(aside).map(run),
    ...transaction(work, { attempt, task, state, body: [] }),
    ...published.steps,
    ...noteTokenSteps(work),
  ];
  const prepared = prepareCommit(work, at, steps, published.state, at.after);
  return { ...prepared, attempt: { ...prepared.attempt, aside: aside.name } };
}

export function prepareReshape(work: Work, at: Position, { surplus }: TaskOf<'reshape'>): Prepared {
  const { model, ledger, ports } = work;
  // A clone of a transient table must be transient, whatever the model now says.
  const transient =
    ports.warehouse.capabilities.tableFormats && at.job.existing.target
      ? at.job.existing.target.transient
      : model.storage.transient;
  const storage = { ...model.storage, transient };
  return prepareReplacement(
    { ...work, model: { ...model, storage } },
    { ...at, task: 'reshape', after: advanced(at.job) },
    (aside) => [
      cloneSql(storage, ledger.target, aside),
      ...surplus.map((name) => alterTableSql(storage, aside, `drop column ${quoteName(name)}`)),
    ],
  );
}
