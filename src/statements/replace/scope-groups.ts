import type { Owed } from '../../changes/change.js';
import { combineGroupSql, encodeEffect, OWN_KEY } from '../../changes/effect-code.js';
import { entriesSql, entrySql } from '../../changes/findings.js';
import type { InputName } from '../../manifest/build.js';
import type { Unit } from '../../time/calendar.js';
import type { Column } from '../../sql-text/catalog.js';
import type { Model } from '../../manifest/manifest.js';
import { parenthesized, quoteName, quoteText, type Relation } from '../../sql-text/quoting.js';
import { findColumn, keyNames, keyOf, namedKey, roomyType } from '../../sql-text/columns.js';
import { bucketSql, eventInstantOf, withinSql } from '../write/event-time.js';
import { bucketAt } from '../../time/calendar.js';
import { hashSql } from '../../sql-text/table-facts.js';
import { isIdentifiedBy } from '../../manifest/traits.js';
import { decide, policyFor } from '../../planning/decide.js';
import type { FollowPlan } from '../../planning/follow.js';
import { type ChangedInput, reachedKeysSql, rowsWithEffectSql } from './changed-rows.js';

/** What the scopes of one model are found from. */
export interface Reachable {
  readonly model: Model;
  readonly plan: FollowPlan;
  readonly changed: readonly ChangedInput[];
  readonly relations: ReadonlyMap<InputName, Relation>;
  /** The model's table, quoted, and its columns. */
  readonly table: string;
  readonly columns: readonly Column[];
}

/** For each reading of a changed input: a query for the keys that it reaches, or else for its effects. */
function traceReadings({ model, plan, changed, relations }: Reachable, isTraceable: boolean) {
  return changed.flatMap((input) =>
    input.watched.readings.flatMap((reading) => {
      const keys = isTraceable
        ? reachedKeysSql(model, input, reading, { all: changed, relations })
        : undefined;
      if (keys === undefined && !plan.isAffordable) return [];
      const afterMs = reading.reach.kind === 'keys' ? reading.reach.afterMs : undefined;
      return { input, keys, afterMs, rows: rowsWithEffectSql(model, input, reading) };
    }),
  );
}

/** A cursor sees no old image, so the rows that new ones replace are looked up in the model's own table. */
function replacedRowsSql({ model, table }: Reachable, input: ChangedInput): string | undefined {
  const { identity = [], passes = [], passesAll = [] } = model.traits.rows ?? {};
  const { read, watched, from } = input;
  if (read.rows.feed !== 'load-time' || read.rows.onlyInserts || identity.length === 0)
    return undefined;
  const pairs = identity.flatMap((written) => {
    const output = findColumn(written, read.columns)?.name ?? written.toUpperCase();
    const column =
      passes.find((it) => it.output === output)?.column ??
      (passesAll.includes(watched.name) ? output : '');
    return watched.links.includes(column)
      ? `stored.${quoteName(output)} = changed.${quoteName(column)}`
      : [];
  });
  if (pairs.length < identity.length || !watched.readings.some(({ driving }) => driving))
    return undefined;
  return `(select stored.* from ${table} as stored join ${from} as changed on ${pairs.join(' and ')})`;
}

function movedCode(model: Model, { read }: ChangedInput): number | undefined {
  const change = {
    kind: 'update',
    driving: true,
    cause: 'routine',
    isBeforeHorizon: false,
  } as const;
  const effect = decide(policyFor(model), change);
  return effect && encodeEffect({ ...effect, input: read.index });
}

/** For a model that writes batches: findings for the time that its changed inputs reach. */
export function owedTimeFindings(reachable: Reachable, unit: Unit): string[] {
  const { model, columns } = reachable;
  const bucket = bucketSql(eventInstantOf(model, columns), unit);
  const owed = (rows: string, afterMs: number | 'all' = 0) => {
    const buckets = `select distinct tidemark_effect, ${bucket} as start_ms from ${rows} as reached`;
    const starts = `(select tidemark_effect, listagg(start_ms, ',') as starts from (${buckets}) as buckets group by tidemark_effect) as by_effect`;
    const entry = entrySql(
      'owed',
      'tidemark_effect',
      quoteText(String(afterMs)),
      quoteText(unit),
      'starts',
    );
    return entriesSql(entry, starts);
  };
  const time = findColumn(model.eventTime ?? '', columns);
  const traced = traceReadings(reachable, time !== undefined).map(({ keys, afterMs, rows }) =>
    keys === undefined
      ? entriesSql(
          entrySql('owed', 'tidemark_effect', '0', "'all'"),
          `(select distinct tidemark_effect from ${rows} as changed) as effects`,
        )
      : owed(
          `(select tidemark_key_0 as ${quoteName(time?.name ?? '')}, tidemark_effect from ${parenthesized(keys)} as keys)`,
          afterMs,
        ),
  );
  const moved = reachable.changed.flatMap((input) => {
    const [rows, code] = [replacedRowsSql(reachable, input), movedCode(model, input)];
    return rows && code !== undefined
      ? owed(`(select *, ${code} as tidemark_effect from ${rows} as replaced)`)
      : [];
  });
  return [...traced, ...moved];
}

/** A query for the groups of some batches, each with its effect. */
export function owedGroupsSql(owed: readonly Owed[], unit: Unit): string {
  const rows = owed.flatMap((each) =>
    each.ranges.flatMap(({ startMs, endMs }) => {
      const starts = [];
      for (let ms = startMs; ms < endMs; ms = bucketAt(ms, unit).endMs) starts.push(ms);
      return starts.map((ms) => `(${ms}, ${encodeEffect(each)})`);
    }),
  );
  return `select column1::integer as tidemark_key_0, column2::integer as tidemark_effect from (values ${rows.join(', ')})`;
}

/** What else decides the scope of a model that writes by key. */
export interface KeyedSources {
  readonly key: readonly string[];
  /** The model's whole query, for the keys that it gives in a range. */
  readonly query: string;
  /** What its own query has staged. Its rows for those keys may be only a part of them. */
  readonly ownRows?: string | undefined;
  /** A query for rows whose keys are left to batches that are not due yet. */
  readonly pendingRows?: string | undefined;
  /** The whole query may repeat a key that the model's own batches do not. */
  readonly excusesRepeats: boolean;
}

/** For a model that writes by key: a query for the keys in scope, and an expression for the effect on all. */
export function keyedScopeSql(
  reachable: Reachable,
  { key, query, ownRows, pendingRows, excusesRepeats }: KeyedSources,
): { groups: string | undefined; everywhere: string | undefined } {
  const { model, plan, table, columns } = reachable;
  const { matching } = plan;
  const names = keyNames(key);
  const excuse = excusesRepeats ? ` + ${OWN_KEY}` : '';
  const isTraceable = key.length > 0 && key.join() === model.traits.rows?.scopeKey.join();
  const traced = traceReadings(reachable, isTraceable);
  const keysOf = (from: string, code: number, where = 'true') =>
    `select ${namedKey(keyOf(key, columns))}, ${code} as tidemark_effect from ${from} as keyed where ${where}`;
  const own = decide(policyFor(model), {
    kind: 'insert',
    driving: true,
    cause: 'routine',
    isBeforeHorizon: false,
  });
  const ownCode =
    own && encodeEffect({ ...own, mode: own.mode === 'update' ? 'redo' : own.mode }) + OWN_KEY;
  const parts = [
    ...traced.flatMap(({ keys }) =>
      keys ? `select ${names.join(', ')}, tidemark_effect from ${parenthesized(keys)} as keys` : [],
    ),
    ...reachable.changed.flatMap((input) => {
      const [rows, code] = [replacedRowsSql(reachable, input), movedCode(model, input)];
      const isByOtherKey = !isIdentifiedBy(model.traits.rows, key);
      return rows && code !== undefined && isByOtherKey ? keysOf(rows, code) : [];
    }),
    ...plan.ranges.flatMap((owed) =>
      [table, parenthesized(query)].map((from) =>
        keysOf(from, encodeEffect(owed), withinSql(model, columns, owed.ranges)),
      ),
    ),
    ...(matching
      ? [table, parenthesized(query)].map((from) =>
          keysOf(from, encodeEffect(matching), parenthesized(matching.where)),
        )
      : []),
    ...(ownRows && ownCode !== undefined ? [keysOf(ownRows, ownCode)] : []),
  ];
  // A key must hash as the stored one does.
  const stored = key.map((part, at) => {
    const column = findColumn(part, columns);
    return `${names[at] ?? ''}${column ? `::${roomyType(column.type)}` : ''}`;
  });
  const pending =
    pendingRows &&
    ` having ${hashSql(stored)} not in (select ${hashSql(keyOf(key, columns))} from ${parenthesized(pendingRows)} as pending)`;
  const groups =
    key.length > 0 && parts.length > 0
      ? `select ${namedKey(stored)}, ${combineGroupSql('tidemark_effect')}${excuse} as tidemark_effect from (${parts.join('\nunion all ')}) as reached group by ${stored.join(', ')}${pending ?? ''}`
      : undefined;
  const effects = [
    ...traced.flatMap(({ keys, rows }) =>
      keys ? [] : `select distinct tidemark_effect from ${rows} as changed`,
    ),
    ...(matching && key.length === 0
      ? [`select ${encodeEffect(matching)} as tidemark_effect`]
      : []),
    ...(plan.everywhere ? [`select ${encodeEffect(plan.everywhere)} as tidemark_effect`] : []),
  ];
  const everywhere = `select ${combineGroupSql('tidemark_effect')}${excuse} from (${effects.join(' union all ')}) as effects`;
  return { groups, everywhere: effects.length > 0 ? everywhere : undefined };
}
