import { expect, test } from 'vitest';
import { traceColumns } from '../../src/analysis/index.js';

async function trace(sql) {
  const lineage = await traceColumns(sql);
  if ('error' in lineage) throw new Error(lineage.error);
  return lineage;
}

const listed = ({ sources }) =>
  sources.map(({ table, column, isCertain }) => `${table}.${column}${isCertain ? '' : '?'}`).sort();

test.each([
  ['select a, b * c as d, 1 as e from t where f > 0', 'A: T.A; D: T.B T.C; E: ; rows: T.F'],
  ['with x as (select a + 1 as b, c from t) select b as d from x', 'D: T.A; rows: '],
  ['select k, sum(v) as s from t group by 1', 'K: T.K; S: T.V; rows: T.K'],
  ['select rank() over (partition by p order by o) as r from t', 'R: T.O T.P; rows: '],
  ['select t.a, b from t left join u on t.k = u.k', 'A: T.A; B: T.B? U.B?; rows: T.K U.K'],
  ['select a from t union all select b from u', 'A: T.A U.B; rows: '],
  ['select distinct a from t', 'A: T.A; rows: T.A'],
  ['select * exclude (a), a + 1 as b from t', '*: T.*; B: T.A; rows: '],
  ['select f.value as v from t, lateral flatten(input => t.tags) f', 'V: T.TAGS; rows: T.TAGS'],
])('traces %s', async (sql, expected) => {
  const { columns, rows, isExact } = await trace(sql);
  const lines = [...columns, { ...rows, name: 'rows' }].map(
    (each) => `${each.name}: ${listed(each).join(' ')}`,
  );
  expect([lines.join('; '), isExact]).toEqual([expected, true]);
});

test.each([
  'select a from t limit 3',
  'select hash(*) as h from t',
  'select $1 as a from t',
  'select * from t pivot (sum(v) for k in (1, 2))',
])('does not vouch for %s', async (sql) => {
  expect((await trace(sql)).isExact).toBe(false);
});

const around = (inner) => `with x as (select k, ${inner} as v from t)`;
const EXISTS = 'select k from x where exists (select 1 from u where u.j = v)';

test.each([
  ['select a+1 as b from t', 'with x as (select * from t) SELECT (y.a + 1) B from x as y', ''],
  ['select a from t where b and c', 'select a from (select * from t where c and b) s', ''],
  ['select a, count(*) as n from t group by 1', 'select COUNT(*) n, a from t group by all', ''],
  ['select a from t', 'select a, (select max(z) from u) as m from t', 'M'],
  ['select a, b * 2 as c from t', 'select a, b * 3 as c from t', 'C'],
  ['select a, b::int as c from t', 'select a, b::float as c from t', 'C'],
  ['select v:a as c from t', 'select v:A as c from t', 'C'],
  ['select count(a) as n from t', 'select count(distinct a) as n from t', 'N'],
  ['select a from t where b > 0', 'select a from t where b >= 0', 'rows'],
  ['select a from t where b in (1)', 'select a from t where b not in (1)', 'rows'],
  ['select a from t', 'select a from u', 'A rows'],
  ['select distinct a from t', 'select distinct a, b from t', 'B rows'],
  ['select a, max(c) m from t group by all', 'select a, b, max(c) m from t group by all', 'B rows'],
  ['select x.a from t x join t y on x.p = y.q', 'select y.a from t x join t y on x.p = y.q', 'A'],
  ['select t.a from t join u on t.k = u.k', 'select t.a from t left join u on t.k = u.k', 'rows'],
  ['select * from t', 'select * replace (a + 1 as a) from t', '* A'],
  [
    'select a, b from t union all select c, d from u',
    'select a, b from t union all select d, c from u',
    'A B',
  ],
  [`${around('a')} ${EXISTS}`, `${around('a + 1')} ${EXISTS}`, 'rows'],
  [
    'select lag(a) over (order by b desc) as c from t',
    'select lag(a) over (order by b desc nulls last) as c from t',
    'C',
  ],
  [
    'select sum(a) over (order by b rows 1 preceding) as c from t',
    'select sum(a) over (order by b rows 2 preceding) as c from t',
    'C',
  ],
  [
    'select sum(a) over () as c from t where b',
    'select c from (select b, sum(a) over () as c from t) s where b',
    'C',
  ],
  [
    'select f.value v from t, lateral flatten(input => a, outer => true) f',
    'select f.value v from t, lateral flatten(input => a, recursive => true) f',
    'V rows',
  ],
])('from %s to %s changes "%s"', async (before, after, expected) => {
  const [old, now] = (await Promise.all([before, after].map(trace))).map(({ columns, rows }) =>
    Object.fromEntries(
      [...columns, { ...rows, name: 'rows' }].map((it) => [it.name, JSON.stringify(it.signature)]),
    ),
  );
  const changed = Object.keys({ ...old, ...now }).filter((name) => old[name] !== now[name]);
  expect(changed.sort().join(' ')).toBe(expected);
});
