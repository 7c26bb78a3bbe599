import { expect, test } from 'vitest';
import { cutsOf } from './inputs.js';

const CARD = ['"CARD"'];

test.each<[string, Record<string, string[]>, string[]?]>([
  ['select * from #taps', { taps: CARD }],
  ['select card, sum(v) from #taps group by card', { taps: CARD }],
  ['select distinct card, zone from #taps', { taps: CARD }],
  [
    'select * from #taps qualify rank() over (partition by card order by ts desc) = 1',
    { taps: CARD },
  ],
  [
    'select holder as card, lag(v) over (partition by zone, holder order by ts) from #taps',
    { taps: ['"HOLDER"'] },
  ],
  [
    'select t.card, max(z.name) from #taps t left join #zones z on z.zone = t.zone group by 1',
    { taps: CARD },
  ],
  [
    'select z.card, sum(t.v) from #zones z left join #taps t on t.holder = z.card group by 1',
    { taps: ['"HOLDER"'], zones: CARD },
  ],
  [
    'select t.card from #taps t join #fares f on f.payer = t.card',
    { taps: CARD, fares: ['"PAYER"'] },
  ],
  ['select card from #taps full join #fares using (card)', { taps: CARD, fares: CARD }],
  [
    'select coalesce(t.card, f.card) card from #taps t full join #fares f on f.card = t.card',
    { taps: CARD, fares: CARD },
  ],
  [
    'select t.* from #taps t join (select card, max(ts) m from #taps group by 1) l on l.card = t.card and l.m = t.ts',
    { taps: CARD },
  ],
  [
    'select * from #taps t where ts = (select max(ts) from #taps u where u.card = t.card)',
    { taps: CARD },
  ],
  [
    'select * from #taps where card in (select payer from #fares)',
    { taps: CARD, fares: ['"PAYER"'] },
  ],
  [
    'select card, sum(v) from (select card, v from #taps union all select payer, -v from #fares) group by 1',
    { taps: CARD, fares: ['"PAYER"'] },
  ],
  [
    "with a as (select '😀', lower( t.holder ) as h from #taps t) select h || '/' as card, count(*) from a group by h",
    { taps: [`(lower( "HOLDER" )) || '/'`] },
  ],
  [
    "select card, date_trunc('day', ts) d, count(*) from #taps group by all",
    { taps: ['"CARD"', `date_trunc('day', "TS")`] },
    ['card', 'd'],
  ],
  [
    'select j:id::string as "Id", count(*) from #taps group by 1',
    { taps: ['"J":id::string'] },
    ['"Id"'],
  ],
  [
    'select md5(card || zone) id, sum(v) over (partition by zone, card) from #taps',
    { taps: ['md5("CARD" || "ZONE")'] },
    ['id'],
  ],
  [
    "select 't' kind, card from #taps union all select 'f', card from #fares",
    { taps: ["'t'", '"CARD"'], fares: ["'f'", '"CARD"'] },
    ['kind', 'card'],
  ],
  ['select *, current_timestamp() as at, random() as luck from #taps', { taps: CARD }],
  ['select t.card from #taps t join #fares f on f.zone = t.zone', { taps: CARD }],
  ['select t.* from #taps t join elsewhere e on e.card = t.card', { taps: CARD }],
  ['select * from #taps where card not in (select card from #fares)', { taps: CARD }],
  [
    'select z.card, sum(t.v) from #taps t join #zones z on z.zone = t.zone group by 1',
    { zones: CARD },
  ],
])('finds the key of: %s', async (sql, keys, uniqueKey) => {
  expect(await cutsOf(sql, uniqueKey)).toEqual({ keys });
});

test.each<[string, RegExp | undefined, string[]?]>([
  ['select card, rank() over (partition by zone order by v) from #taps', /not partitioned by card/],
  ['select card, v / sum(v) over () from #taps', /not partitioned/],
  [
    'select card, zone, sum(v) over (partition by card) from #taps',
    /not partitioned/,
    ['card', 'zone'],
  ],
  [
    'select lower(card) as id, sum(v) over (partition by upper(card)) from #taps',
    /not partitioned/,
    ['id'],
  ],
  ['select max(card) as card from #taps group by zone', /aggregate/],
  [
    'select holder as card from #taps qualify rank() over (partition by card order by v) = 1',
    undefined,
  ],
  ['select card, sum(v) from #taps group by cube (card)', undefined],
  ['select f.card from #taps t left join #fares f on f.card = t.card', undefined],
  ['select card from #taps t join #fares f on f.zone = t.zone', undefined],
  ['select * from #taps where v > (select avg(v) from #taps)', undefined],
  ['select card from #taps union all select holder from #taps', undefined],
  ['select * from #taps order by v limit 3', undefined],
  ['select f.value as card from #taps t, lateral flatten(t.j) f', undefined],
  ['select zone from #taps', undefined],
  ['select * from #taps', undefined, ['card +']],
  ['select (', undefined],
])('cuts nothing of: %s', async (sql, omission, uniqueKey) => {
  const { keys, omitsKey } = await cutsOf(sql, uniqueKey);
  expect(keys).toEqual({});
  expect(omitsKey?.reason).toEqual(omission && expect.stringMatching(omission));
});
