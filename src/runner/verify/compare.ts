import { widenTo } from '../../time/calendar.js';
import { ModelError, QueryError } from '../../base/errors.js';
import { ALL_TIME, intersect, type Interval, subtract } from '../../time/intervals.js';
import { NO_STATE } from '../../planning/model-state.js';
import { qualified } from '../../sql-text/quoting.js';
import { describeRange } from '../../time/time-text.js';
import { whyUnverifiable } from '../../statements/compare/basis.js';
import { exampleColumns, reportSql, type Sides } from '../../statements/compare/differences.js';
import { readDrift } from '../../statements/compare/drift.js';
import { adoptedRanges } from '../model/plan/plan-batched.js';
import { findStream } from '../model/plan/stream-reader.js';
import { readFence, relationsFor } from '../model/survey.js';
import type { Ports } from '../ports/ports.js';
import { allowForHooks, readHookEffects, whyUnrepairable } from './allow-for-hooks.js';
import { NO_CHECK, findComparableBatching } from './check.js';
import { type Check } from '../records/check-progress.js';
import {
  batchSides,
  type Reader,
  type ComparedModel,
  Unverifiable,
  wholeSides,
} from './recompute.js';

const QUERIES_PER_SCRIPT = 16;
const SCRIPT_BYTES_MAX = 300_000;
const SETBACKS_MAX = 5;

export interface ComparedPart {
  readonly hasDynamicTables: boolean;
  readonly range: Interval | undefined;
  /** Batches to leave out, asked for once the table's state is known. */
  readonly excused?: ((subject: ComparedModel) => Promise<readonly Interval[]>) | undefined;
}

/**
 * Takes a comparison on for about `pace.workMs`, from its start if there is no `from`. Every query
 * is submitted and polled, so none has to end within this call. It is over when `left` is empty.
 */
export async function compare(
  reader: Reader,
  { clock, pace }: Pick<Ports, 'clock' | 'pace'>,
  scope: ComparedPart,
  from: Check | undefined,
): Promise<Check> {
  const { session } = reader;
  const deadlineMs = clock.elapsedMs() + pace.workMs;
  const leftMs = () => Math.max(0, deadlineMs - clock.elapsedMs());
  let subject: ComparedModel | undefined;
  let sender: Awaited<ReturnType<typeof senderFor>> | undefined;
  try {
    const reason = whyUnverifiable(reader.model, scope.hasDynamicTables);
    if (reason !== undefined) throw new Unverifiable(reason);
    let check = from ?? (await begin(reader, scope, (subject = await subjectOf(reader))));
    while (check.left.length > 0) {
      if (!check.sent) {
        if (sender && leftMs() === 0) break;
        sender ??= await senderFor(reader, scope, (subject ??= await subjectOf(reader)));
        check = await sender(check);
        continue;
      }
      const { queryId, ranges } = check.sent;
      const outcome = await session.outcome(queryId, sender ? leftMs() : pace.pollMs);
      if (!outcome) break;
      if (outcome.status === 'done') check = received(check, ranges, outcome.notes);
      else if (outcome.status === 'failed' && !outcome.transient)
        throw new QueryError(outcome.message, { queryId });
      else if (check.setbacks < SETBACKS_MAX)
        return { ...check, sent: undefined, setbacks: check.setbacks + 1 };
      else throw new ModelError(`its comparison was cut off ${SETBACKS_MAX + 1} times in a row`);
    }
    return check;
  } catch (error) {
    if (error instanceof Unverifiable) return { ...NO_CHECK, unverifiable: error.message };
    throw error;
  }
}

/** The fence is read, not its working copy, so that a command needs only the warehouse. */
async function subjectOf({ session, ledger, model, render }: Reader): Promise<ComparedModel> {
  const inputs = model.traits.inputs.flatMap((input) => relationsFor(render.manifest, input));
  const entries = await session.inspect([ledger.target, ledger.fence], [], inputs);
  if (findStream(entries))
    throw new Unverifiable('it reads a stream, whose rows are read only once');
  const [target, fence] = [ledger.target, ledger.fence].map((wanted) =>
    entries.find(({ relation }) => qualified(relation) === qualified(wanted)),
  );
  if (!target) throw new Unverifiable('it has not been built yet');
  return { columns: target.columns, state: fence ? await readFence(session, ledger) : NO_STATE };
}

async function begin(
  reader: Reader,
  { range, excused }: ComparedPart,
  subject: ComparedModel,
): Promise<Check> {
  const { model, render } = reader;
  const { state } = subject;
  const isOutdated = state.fingerprint !== undefined && state.fingerprint !== model.fingerprint;
  const check = { ...NO_CHECK, isOutdated };
  const batching = findComparableBatching(model);
  if (!batching) return { ...check, left: [range ?? ALL_TIME] };
  const done =
    state.coverage.done.length > 0
      ? state.coverage.done
      : await adoptedRanges({ ...reader, request: render }, batching, { target: subject });
  const asked = widenTo(batching.unit, intersect(done, [range ?? ALL_TIME]));
  const left = subtract(asked, (await excused?.(subject)) ?? []);
  if (left.length > 0) return { ...check, by: 'batch', left };
  throw new Unverifiable(
    asked.length > 0
      ? 'the next run redoes every batch in question'
      : `no batch of it ${range ? 'in that range ' : ''}is done`,
  );
}

async function senderFor(reader: Reader, { range }: ComparedPart, subject: ComparedModel) {
  const batching = findComparableBatching(reader.model);
  const next = batching && (await batchSides(reader, batching, subject));
  const hooks = await readHookEffects(reader);
  return async (check: Check): Promise<Check> => {
    const queries: { sides: Sides; own: Interval; sql: string }[] = [];
    const hasRoom = () =>
      queries.length < QUERIES_PER_SCRIPT &&
      queries.reduce((sum, { sql }) => sum + sql.length, 0) < SCRIPT_BYTES_MAX;
    for (let { left } = check; left[0] && hasRoom();) {
      const plain = next ? await next(left[0]) : await wholeSides(reader, subject, range);
      const sides = allowForHooks(plain, hooks, subject.columns);
      const own = sides.within ?? ALL_TIME;
      queries.push({ sides, own, sql: reportSql(sides, next !== undefined) });
      left = subtract(left, [own]);
    }
    const [first] = queries;
    if (!first) return check;
    const { basis, within } = first.sides;
    const wholeBy = basis.key ? 'key' : 'row';
    const ranges = queries.map(({ own }) => own);
    const steps = queries.map(({ sql }, at) => ({ kind: 'note' as const, label: `${at}`, sql }));
    const batch = describeRange({ ...first.own, endMs: ranges.at(-1)?.endMs ?? 0 });
    const queryId = await reader.session.submit({ steps, cleanup: [] }, within ? batch : 'verify');
    return {
      ...check,
      by: next ? 'batch' : wholeBy,
      unit: basis.unit,
      unrepairable: whyUnrepairable(hooks),
      exampleColumns: exampleColumns(basis),
      notes: [
        ...basis.notes,
        ...(range && !within
          ? ['it has no event_time to compare a range by, so all of it counts']
          : []),
      ],
      sent: { queryId, ranges },
    };
  };
}

function received(
  check: Check,
  ranges: readonly Interval[],
  notes: Readonly<Record<string, string>>,
): Check {
  const drift = ranges.reduce(
    (sum, { startMs }, at) =>
      readDrift(sum, notes[at] ?? '', {
        unit: check.unit,
        batchesFromMs: check.by === 'batch' ? startMs : undefined,
      }),
    check.drift,
  );
  return { ...check, drift, left: subtract(check.left, ranges), sent: undefined, setbacks: 0 };
}
