import { expect, test } from 'vitest';
import { proveCombinable } from '../../src/analysis/index.js';
import { combineClaim } from './inputs.js';

test.each([
  'select * from #taps',
  "select t.ts from #taps t, (select * from #zones where opened between '2030'::timestamp_ntz and '2031'::timestamp_ntz) z",
  'with a as (select ts from #taps) select ts from (select * from a) union select ts from #fares minus select ts from a',
  "select t.ts, cast(v as integer) v, j:a.b::string s, iff(v > 1, 'a', null) from #taps as t where v in (1, 2)",
  'select * exclude (v) replace (ts::date as ts) rename (card as id) from #taps',
  "select ts, extract(year from ts), datediff(day, ts, ts), nullif(v, 0), ts + interval '1 day' from #taps -- limit 1",
  'select ts, z.name from #taps t left join #zones z on z.zone = t.zone',
  'select t.* from #zones z right join #taps t using (zone)',
  'select ts, (select count(*) from #taps!) n from #taps',
  'select ts from #taps t where not exists (select 1 from #zones z where z.zone = t.zone)',
  'select t.ts from #taps t join #fares f on f.ts = t.ts and f.card = t.card',
  'select t.ts from #taps t, #fares f where f.ts::date = t.ts::date',
  'select t.ts, f.v from #taps t left join #fares f on to_date(f.ts) = date(t.ts)',
  'select ts from #taps full join #fares using (ts)',
  'select ts, v from #taps union all select ts, v from #fares union all select opened, 0 from #zones',
  'select * from #taps union all by name select * from #fares',
  "select date_trunc('day', ts) as ts, sum(v) from #taps group by 1 having count(*) > 1",
  'select date_trunc(hour, ts) as ts, card, listagg(v) within group (order by v) from #taps group by all',
  'select distinct ts::date as ts, card from #taps',
  'select ts, row_number() over (partition by card, ts::date order by ts) n from #taps qualify n = 1',
  'with a as (select *, ts::date as d from #taps) select ts, sum(v) over (partition by d) from a',
  'with a (ts, n) as (select ts::date, count(*) from #taps group by 1) select * from a order by 1',
  'select t.ts, f.value from #taps t, lateral flatten(input => t.j) f',
  'select opened as ts, rank() over (order by zone) from #zones',
])('combines daily batches of: %s', async (sql) => {
  expect(await proveCombinable(combineClaim(sql))).toMatchObject({ proved: true });
});

test.each([
  ['select ts, rank() over (order by v) from #taps union all select ts, 1 from #fares', /window/],
  ['select * from #taps limit 5', /LIMIT/],
  ['select top 5 * from #taps', /TOP/],
  ['(select * from #taps) limit 5', /LIMIT/],
  ['select ts from #taps union all select ts from #fares limit 5', /LIMIT/],
  ['select * from #taps t sample (10)', /SAMPLE/],
  ['select ts, s.nextval from #taps', /NEXTVAL/],
  ['select ts, db.sch.s.nextval from #taps', /DB.SCH/],
  ['select ts, seq4() from #taps', /SEQ4/],
  ['select ts from #taps where random() > 0', /RANDOM/],
  ['select ts, current_timestamp from #taps', /clock/],
  ['select ts, my_total(v) from #taps', /MY_TOTAL/],
  ['select ts, util.lower(v) from #taps', /LOWER/],
  ['select ts, $rate from #taps', /not known/],
  ['select t.ts, f.seq from #taps t, lateral flatten(t.j) f', /SEQ/],
  ['select * from #taps t, lateral flatten(t.j) f', /SEQ/],
  ['select ts, row_number() over (order by ts) from #taps', /window/],
  ['select ts, lag(v) over (partition by card order by ts) from #taps', /window/],
  ["select ts, sum(v) over (partition by date_trunc('month', ts)) from #taps", /window/],
  ['select ts, sum(v) over (partition by day(ts)) from #taps', /window/],
  ['select ts, ts::date as d, sum(v) over (partition by d) from #taps', /more than one column/],
  ['select max(ts) as ts, card from #taps group by card', /aggregate/],
  ['select ts, sum(v) from #taps group by rollup (ts)', /ROLLUP/],
  ["select date_trunc('month', ts) as ts, sum(v) from #taps group by 1", /rounded down/],
  ['select dateadd(hour, 2, ts) as ts from #taps', /not an input's event time/],
  ['select * replace (shipped as ts) from #taps', /not an input's event time/],
  ['select ts::timestamp(0) as ts from #taps', /not an input's event time/],
  ['select t.ts from #taps t join #fares f on f.card = t.card', /join/],
  ['select t.ts from #taps t join #fares f on f.ts = t.ts or f.card = t.card', /join/],
  ['select t.ts from #zones z left join #taps t on t.zone = z.zone', /outer join/],
  ['select t.ts from #taps t full join #fares f on f.ts = t.ts', /outer join/],
  ['select t.ts from #taps t natural join #fares f', /NATURAL/],
  ['select t.ts from #taps t, #zones z where t.zone(+) = z.zone', /\(\+\)/],
  ['select ts, (select count(*) from #taps) from #taps', /subquery/],
  ['select ts from #taps where card in (select card from #fares)', /subquery/],
  ['select * from #taps union all select * from #fares', /UNION ALL/],
  ['select ts, paid from #taps union all select paid, ts from #fares', /event time/],
  ['select ts from #taps where card not in (select card from "DEV"."PUBLIC"."SELF")', /SELF/],
  ['with recursive r as (select ts from #taps) select * from r', /recursive/],
  ["select * from #taps! where ts between '2030'::timestamp_ntz and '2031'::timestamp_ntz", /form/],
  ['select card from #taps', /no single column ts/],
  ['select from where', /cannot be analysed/],
  ['select ts from #taps; select 1', /one statement/],
  ['delete from #taps!', /DELETE/],
])('does not combine: %s', async (sql, reason) => {
  expect(await proveCombinable(combineClaim(sql))).toEqual({
    proved: false,
    reason: expect.stringMatching(reason),
  });
});

test.each([
  ['hour', 'hour', true],
  ['day', 'hour', false],
  ['day', 'week', true],
  ['week', 'week', false],
  ['week', 'month', false],
  ['month', 'month', true],
  ['quarter', 'month', false],
  ['quarter', 'year', true],
] as const)('groups by %s in batches of a %s: %s', async (part, unit, proved) => {
  const sql = `select date_trunc('${part}', ts) as ts, count(*) from #taps group by 1`;
  expect(await proveCombinable(combineClaim(sql, unit))).toMatchObject({ proved });
});

test('says when it relies on rounding the event time', async () => {
  const proofs = await Promise.all(
    ['ts', 'ts::date'].map((time) =>
      proveCombinable(combineClaim(`select ${time} as ts from #taps`)),
    ),
  );
  expect(proofs).toEqual([false, true].map((truncates) => ({ proved: true, truncates })));
});

test.each([
  ['nested brackets', `select ${'('.repeat(3000)}ts${')'.repeat(3000)} as ts from #taps`],
  [
    'nested CASE',
    `select ${'case when a then '.repeat(3000)}ts${' end'.repeat(3000)} as ts from #taps`,
  ],
  ['a long sum', `select ts + ${'1 + '.repeat(20_000)}1 as ts from #taps`],
  [
    'CTEs that double',
    `with c0 as (select ts from #taps), ${Array.from({ length: 40 }, (_, n) => `c${n + 1} as (select ts from c${n} union all select ts from c${n})`).join()} select ts from c40`,
  ],
])('gives up on %s, and still works afterwards', async (_, sql) => {
  expect(await proveCombinable(combineClaim(sql))).toMatchObject({ proved: false });
  expect(await proveCombinable(combineClaim('select * from #taps'))).toMatchObject({
    proved: true,
  });
});
