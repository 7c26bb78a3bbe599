import type { Hold, Mode } from '../../changes/change.js';
import {
  holdCode,
  holdSql,
  isHoldSql,
  isOwnKeySql,
  isRequestedSql,
  modeCode,
  modeSql,
} from '../../changes/effect-code.js';
import type { Merge } from '../../manifest/build.js';
import type { Model } from '../../manifest/manifest.js';
import { quoteName } from '../../sql-text/quoting.js';
import { columnList, expression } from '../../sql-text/columns.js';
import { allowsRepeats } from '../write/keyed.js';
import { type Comparison, groupHashSql, identityHashSql, rowHashSql } from './comparison.js';
import { groupKeySql, GROUPS, scopedRowsSql } from './scope.js';

// The table of differences has one row for each distinct row that one side has more often than the
// other. `net` is positive where the model's table lacks it, and `applies` says whether it is written.

const COLUMNS = {
  grp: 'integer',
  batch_ms: 'integer',
  row_hash: 'integer',
  net: 'integer',
  wanted: 'integer',
  is_new: 'boolean',
  shrinks: 'boolean',
  applies: 'boolean',
  requested: 'boolean',
  hold: 'integer',
  excused: 'boolean',
  old_hold: 'integer',
  accepted_digest: 'integer',
};

export const createDifferencesSql = (name: string): string =>
  `create or replace temporary table ${name} (${Object.entries(COLUMNS)
    .map((column) => column.join(' '))
    .join(', ')})`;

export const mergeOf = ({ build }: Model): Merge | undefined =>
  build.kind === 'incremental' && build.strategy.name === 'merge' ? build.strategy : undefined;

const ROW = 'tidemark_row';

/** A merge that updates in place loses none. */
function retiredValues({ model, retired }: Comparison): string[] {
  const merge = mergeOf(model);
  return merge && !allowsRepeats(merge)
    ? []
    : retired.map(({ name }) => `${ROW}.${quoteName(name)}`);
}

/** The scope's rows on one side, with the effect on their group. */
function sideSql(comparison: Comparison, side: 1 | -1, from: string): string {
  const { model, scope, columns, unread } = comparison;
  const kept = side === -1 ? retiredValues(comparison) : [];
  const keeps = kept.map((value) => `${value} is not null`).join(' or ') || 'false';
  const near = scope.groups === undefined ? 'null::integer' : `${GROUPS}.tidemark_effect`;
  const read = side === 1 && unread ? `(select * from ${from} where not (${unread}))` : from;
  const rows = scopedRowsSql(model, scope, columns, { from: read, alias: ROW });
  return `select ${side} as tidemark_side, ${near} as tidemark_near, ${keeps} as tidemark_keeps, ${columnList(columns, ROW)} from ${rows}`;
}

function hashedSidesSql(comparison: Comparison): string {
  const { model, scope, columns, expected, table } = comparison;
  const versionColumn = mergeOf(model)?.versionColumn;
  const [batch = 'null'] = 'unit' in scope.by ? groupKeySql(model, scope, columns, ROW) : [];
  const list = [
    'tidemark_side as side',
    `${groupHashSql(comparison, ROW)} as grp`,
    `${batch}::integer as batch_ms`,
    `${identityHashSql(comparison, ROW)} as ident`,
    `${rowHashSql(comparison, ROW)} as row_hash`,
    'tidemark_near as near',
    'tidemark_keeps as keeps',
    `${versionColumn === undefined ? '0' : expression('version_column', versionColumn, columns, ROW)} as version`,
  ];
  return `select ${list.join(', ')} from (${sideSql(comparison, 1, expected)}\nunion all ${sideSql(comparison, -1, table)}) as ${ROW}`;
}

/** Fills the table of differences. It reads the model's table, so it comes after the model's own write. */
export function findDifferencesSql(comparison: Comparison): string {
  const { scope, differences, held, policy } = comparison;
  const inGroup = (value: string) =>
    policy.unit === 'key' || policy.insertOnly ? `sum(${value}) over (partition by grp)` : '1';
  const ofRow = (value: string) => `${value} over (partition by ident)`;
  return [
    `insert into ${differences}`,
    `with sides as (${hashedSidesSql(comparison)}),`,
    'distinct_rows as (select grp, ident, row_hash, max(batch_ms) as batch_ms, max(near) as near, max(version) as version,',
    '  boolor_agg(keeps) as keeps, sum(side) as net, count_if(side = 1) as wanted from sides group by grp, ident, row_hash),',
    `grouped as (select *, ${inGroup('wanted')} as group_wanted, ${inGroup('wanted - net')} as group_stored,`,
    `  (${scope.everywhere ?? 'null'})::integer as far from distinct_rows),`,
    'differing as (select grouped.*, held.hold as old_hold, held.has_surplus, iff(held.accepted, held.digest, null) as accepted_digest,',
    `  greatest(coalesce(${holdSql('near')}, 0), coalesce(${holdSql('far')}, 0), coalesce(held.hold, 0)) as reason,`,
    `  coalesce(${modeSql('near')}, 0) as near_mode, coalesce(${modeSql('far')}, 0) as far_mode,`,
    `  coalesce(${isRequestedSql('near')}, false) or coalesce(${isRequestedSql('far')}, false) as requested`,
    `  from grouped left join ${held} as held on held.grp = grouped.grp`,
    '  where (net <> 0 or held.grp is not null) and coalesce(near, far) is not null),',
    `allowing as (select *, ${allowedModeSql(comparison)} as allowed from differing),`,
    `judged as (select *, ${ofRow(`sum(iff(allowed < ${modeCode('update')}, greatest(-net, 0), 0))`)} as staying,`,
    `  ${ofRow('sum(greatest(net, 0))')} as missing, ${ofRow('sum(greatest(-net, 0))')} as surplus,`,
    `  coalesce(${ofRow('max(iff(net < 0, version, null))')} > ${ofRow('max(iff(net > 0, version, null))')}, false) as is_older from allowing)`,
    `select grp, batch_ms, row_hash, net, wanted, surplus = 0, surplus > missing, net <> 0 and ${appliesSql(comparison)}, requested,`,
    `  iff(${isRepeatedSql(comparison)}, ${holdCode('repeated-key')}, reason), ${isExcusedSql(comparison)}, old_hold, accepted_digest from judged`,
  ].join('\n');
}

/** The mode that the changes ask for, less what the group's history forbids. */
function allowedModeSql(comparison: Comparison): string {
  const { policy, isAsked, allowsRemoval } = comparison;
  const [near, far] = ['near_mode', 'far_mode'];
  const asked = `iff(${near} > ${far}, ${near}, ${far})`;
  if (isAsked) return asked;
  const [gain, full] = [modeCode('gain'), modeCode('full')];
  const atMostGain = (...modes: string[]) => `iff(${modes.join(' + ')} > 0, ${gain}, 0)`;
  const is = (hold: Hold) => isHoldSql('reason', hold);
  const wasAdopted = isHoldSql('old_hold', 'adopted');
  const joined = is('joined-row-changed');
  const cases = [
    ...(allowsRemoval ? [[isHoldSql('old_hold', 'removal-guard'), full]] : []),
    ['requested', asked],
    ...(retiredValues(comparison).length > 0 && policy.history !== 'mirror'
      ? [['count_if(keeps and net < 0) over (partition by grp) > 0', atMostGain(near, far)]]
      : []),
    // A difference from before adoption may be deliberate, so only a change to its own key touches it.
    [
      `${wasAdopted} and has_surplus and ${near} < ${full} and not ${String(policy.singleRow)}`,
      atMostGain(near),
    ],
    [wasAdopted, near],
    [`${full} in (${near}, ${far})`, full],
    [`${is('source-forgot')} or ${is('removal-guard')}`, atMostGain(near, far)],
    // A key is redone when its own row changes, as its own write would. A batch holds other rows too.
    [
      joined,
      policy.unit === 'batch'
        ? atMostGain(near, far)
        : `iff(${near} > 0, ${near}, ${atMostGain(far)})`,
    ],
  ];
  return `case ${cases.map(([when, then]) => `when ${when} then ${then}`).join(' ')} else ${asked} end`;
}

function appliesSql(comparison: Comparison): string {
  const rules: Readonly<Record<Exclude<Mode, 'look'>, string>> = {
    // A row that is taken out of one group must be let into the next.
    gain: comparison.policy.insertOnly ? 'group_stored = 0' : 'staying = 0',
    update: 'missing >= surplus and not is_older',
    redo: '(group_wanted > 0 or missing >= surplus) and not is_older',
    full: 'true',
  };
  const cases = Object.entries(rules).map(
    ([mode, rule]) => `when ${modeCode(mode as Mode)} then ${rule}`,
  );
  return `not (${isRepeatedSql(comparison)}) and case allowed ${cases.join(' ')} else false end`;
}

/** The model's own query may see one version of a key at a time, where the whole query gives several. */
function isRepeatedSql({ model }: Comparison): string {
  const merge = mergeOf(model);
  if (!merge) return 'false';
  return `group_wanted > 1${allowsRepeats(merge) ? ` and allowed < ${modeCode('full')}` : ''}`;
}

/** Differences that are how the model is meant to work. */
function isExcusedSql(comparison: Comparison): string {
  const repeated = `${isRepeatedSql(comparison)} and surplus = 0 and coalesce(${isOwnKeySql('coalesce(near, far)')}, false)`;
  return comparison.policy.insertOnly ? 'group_stored > 0 and group_wanted > 1' : repeated;
}
