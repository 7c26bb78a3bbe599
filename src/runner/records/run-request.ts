import { didYouMean, InputError } from '../../base/errors.js';
import { checkFormat } from '../../base/formats.js';
import type { Interval } from '../../time/intervals.js';
import { isRecord } from '../../base/is-record.js';
import type { Model } from '../../manifest/manifest.js';
import { type Application, isApplication } from './application.js';
import { parseInstant } from '../../time/time-text.js';
import { findConditionFault } from '../../sql-text/condition.js';

/** What a run was asked to do. */
export interface RunRequest {
  readonly kind: 'run' | 'backfill' | 'verify' | 'repair' | 'accept' | 'test' | 'undo';
  readonly pipeline?: string | undefined;
  readonly select: readonly string[];
  readonly exclude: readonly string[];
  /** The range to backfill or compare, or the only batches of a run. */
  readonly range?: Interval | undefined;
  /** In place of a range: a condition for the rows to backfill. */
  readonly where?: string | undefined;
  readonly fullRefresh: boolean;
  readonly skipTests: boolean;
  /** Builds the models that are unchanged too. */
  readonly force?: boolean | undefined;
  /** Passes the removal guard. */
  readonly allowRemoval?: boolean | undefined;
  /** After a failure, it starts no other model. */
  readonly failFast?: boolean | undefined;
  readonly downstream: boolean;
  readonly dryRun: boolean;
  readonly warehouse?: string | undefined;
  readonly retryOf?: string | undefined;
  /** The runs whose undo points it goes back to. */
  readonly undo?: readonly string[] | undefined;
  readonly apply?: Application | undefined;
  /** What `--vars` or the console said. A pipeline's own are not among them. */
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
}

/** The state machine's input, as a person types it. */
export interface ExecutionInput {
  readonly format?: number;
  readonly select?: string | readonly string[] | undefined;
  readonly exclude?: string | readonly string[] | undefined;
  readonly start?: string | undefined;
  readonly end?: string | undefined;
  readonly where?: string | undefined;
  readonly eventTimeStart?: string | undefined;
  readonly eventTimeEnd?: string | undefined;
  readonly fullRefresh?: boolean | undefined;
  readonly skipTests?: boolean | undefined;
  readonly failFast?: boolean | undefined;
  readonly downstream?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  readonly warehouse?: string | undefined;
  readonly pipeline?: string | undefined;
  readonly retry?: string | undefined;
  /** Compares the selected models with a recomputation. `repair` also redoes what differs. */
  readonly verify?: boolean | undefined;
  readonly repair?: boolean | undefined;
  /** Settles the selected models' doubts, and writes no row. */
  readonly accept?: boolean | undefined;
  /** Takes the selected models, or all, back to before these runs. */
  readonly undo?: string | readonly string[] | undefined;
  readonly apply?: Application | undefined;
  readonly force?: boolean | undefined;
  readonly allowRemoval?: boolean | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
}

export const INPUT_BYTES_MAX = 96 * 1024;

// The console's own example input has a Comment.
const KEYS =
  'select exclude start end where eventTimeStart eventTimeEnd fullRefresh skipTests failFast downstream dryRun warehouse pipeline retry verify repair accept undo apply allowRemoval force format vars Comment'.split(
    ' ',
  );
const EXAMPLES =
  'send {"select": "MODEL", "start": "2026-03-01", "end": "2026-04-01"}, {"select": "MODEL", "fullRefresh": true}, {"pipeline": "NAME"} or {"retry": "RUN_ID"}';

const shown = (value: unknown): string =>
  value === undefined ? 'nothing' : JSON.stringify(value).slice(0, 200);

export function parseRequest(input: unknown): RunRequest {
  if (!isRecord(input))
    throw new InputError(`the input is ${shown(input)}, not an object`, { hint: EXAMPLES });
  if (Buffer.byteLength(JSON.stringify(input)) > INPUT_BYTES_MAX) {
    throw new InputError(`the input is over ${INPUT_BYTES_MAX} bytes`, {
      hint: 'select by tag or folder, not by a list of names',
    });
  }
  if (input.format !== undefined) checkFormat('payload', 'the input', input.format);
  const unknown = Object.keys(input).find((key) => !KEYS.includes(key));
  if (unknown !== undefined)
    throw new InputError(`the input has ${shown(unknown)}, which means nothing`, {
      hint: didYouMean(unknown, KEYS, EXAMPLES),
    });
  const field = <T>(
    key: string,
    is: (value: unknown) => value is T,
    hint: string,
  ): T | undefined => {
    const value = input[key];
    if (value === undefined || is(value)) return value;
    throw new InputError(`${key} cannot be ${shown(value)}`, { hint });
  };
  const text = (key: string) => field(key, isText, 'give text in double quotes');
  const flag = (key: string) =>
    field(key, (value) => typeof value === 'boolean', 'give true or false, without quotes');
  const list = (key: string) =>
    [field(key, isTexts, 'give a selector, or a list of them') ?? []].flat();

  const backfill = parseRange(text('start'), text('end'), ['start', 'end']);
  const batches = parseRange(text('eventTimeStart'), text('eventTimeEnd'), [
    'event-time-start',
    'event-time-end',
  ]);
  const undo = field('undo', isTexts, 'give the id of a run, as tidemark undo lists it');
  const compares =
    undo === undefined
      ? (['accept', 'repair', 'verify'] as const).find((kind) => flag(kind))
      : 'undo';
  const where = text('where');
  const request: RunRequest = {
    kind: compares ?? (backfill || where !== undefined ? 'backfill' : 'run'),
    where,
    pipeline: text('pipeline'),
    select: undo !== undefined && input.select === undefined ? ['*'] : list('select'),
    exclude: list('exclude'),
    range: backfill ?? batches,
    fullRefresh: flag('fullRefresh') ?? false,
    // What an undo brings back was published once, and a failing test is often why it is wanted.
    skipTests: flag('skipTests') ?? undo !== undefined,
    force: flag('force'),
    allowRemoval: flag('allowRemoval'),
    failFast: flag('failFast'),
    downstream: flag('downstream') ?? true,
    dryRun: flag('dryRun') ?? false,
    warehouse: text('warehouse'),
    retryOf: text('retry'),
    undo: undo === undefined ? undefined : [undo].flat(),
    apply: field('apply', isApplication, 'run tidemark plan --apply, which writes it'),
    vars: field('vars', isRecord, 'give an object, such as {"region": "eu"}'),
  };
  checkCombination(request, backfill !== undefined && batches !== undefined);
  if (undo !== undefined && request.range)
    throw new InputError('an undo takes whole tables back', { hint: 'leave the range out' });
  checkWhere(request);
  const isPlain = request.select.length > 0 && !request.fullRefresh && !batches;
  if (compares !== undefined && (!isPlain || request.dryRun)) {
    throw new InputError(`${compares} needs select, and takes no fullRefresh, dryRun or batches`, {
      hint: `send {"select": "MODEL", "${compares}": true}, with start and end if you like`,
    });
  }
  return request;
}

const isText = (value: unknown): value is string =>
  typeof value === 'string' && value.trim() !== '';
const isTexts = (value: unknown): value is string | string[] =>
  isText(value) || (Array.isArray(value) && value.every(isText));

function checkCombination(
  { select, exclude, pipeline, retryOf, range, fullRefresh }: RunRequest,
  hasTwoRanges: boolean,
): void {
  const subjects = [select.length > 0, pipeline !== undefined, retryOf !== undefined].filter(
    Boolean,
  ).length;
  if (subjects !== 1 || hasTwoRanges) {
    throw new InputError(
      'the input needs exactly one of select, pipeline and retry, and at most one range',
      { hint: EXAMPLES },
    );
  }
  if (range && fullRefresh) {
    throw new InputError('a full refresh of a range would discard the rest of the table', {
      hint: 'ask for one or the other',
    });
  }
  if (
    select.length === 0 &&
    (range || exclude.length > 0 || (retryOf !== undefined && fullRefresh))
  ) {
    throw new InputError(
      'a range or exclude goes only with select, and a retry repeats its run as it was',
      { hint: EXAMPLES },
    );
  }
}

function checkWhere({ where, kind, select, range, fullRefresh }: RunRequest): void {
  if (where === undefined) return;
  if (kind !== 'backfill' || select.length === 0 || range || fullRefresh) {
    throw new InputError('where goes with select, and with no range, fullRefresh or comparison', {
      hint: 'to narrow it by time, say so in the condition',
    });
  }
  const fault = findConditionFault(where);
  if (fault === undefined) return;
  throw new InputError(`the condition ${shown(where)} ${fault}`, {
    hint: "write one condition on the model's columns, such as region = 'eu'",
  });
}

/** Both ends or neither. `names` are what the user called them. */
export function parseRange(
  start: string | undefined,
  end: string | undefined,
  names: readonly [string, string],
): Interval | undefined {
  if (start === undefined && end === undefined) return undefined;
  const instant = (text: string | undefined, name: string): number => {
    if (text === undefined)
      throw new InputError(`${name} is missing`, { hint: `give both ${names.join(' and ')}` });
    const ms = parseInstant(text);
    if (ms !== undefined) return ms;
    throw new InputError(`${name} is ${shown(text)}, which is not a date`, {
      hint: 'write 2026-03-01 or 2026-03-01T06:00Z',
    });
  };
  const range = { startMs: instant(start, names[0]), endMs: instant(end, names[1]) };
  if (range.startMs < range.endMs) return range;
  throw new InputError(`${names[0]} ${start ?? ''} is not before ${names[1]} ${end ?? ''}`, {
    hint: 'the end is not part of the range: for one day, give the next day as the end',
  });
}
export interface Selected {
  /** Each after its parents. */
  readonly models: readonly Model[];
  readonly roots: readonly string[];
  readonly warnings: readonly string[];
}
