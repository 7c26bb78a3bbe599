import { examples } from './examples.js';

const SET_UP = `
  create table sale (id int, shop varchar, amount number(10,2), day date, tags variant);
  insert into sale select column1, column2, column3, column4, parse_json(column5) from values
    (1, 'north', 10, '2024-05-01', '["a", "b"]'), (2, 'north', 20.5, '2024-05-02', '[]'),
    (3, 'south', null, '2024-05-02', '{"k": [10, 9]}'), (4, null, 5, '2024-05-04', null);
  create table shop as select * from values ('Oslo', 'north'), ('Rome', 'west') as t(city, shop)`;

examples(
  String.raw`
select id from sale order by amount ==> 4 ; 1 ; 2 ; 3
select id from sale order by amount desc ==> 3 ; 2 ; 1 ; 4
select id from sale order by amount desc nulls last limit 2 offset 1 ==> 1 ; 4
select top 1 id from sale order by id desc ==> 4
select id from sale order by 1 offset 1 rows fetch next 1 row only ==> 2
select count(*) from (select id from sale limit null) // all of them ==> 4
select count(*), count(amount), count(distinct shop), count(distinct shop, day), count_if(amount > 6), sum(amount), avg(amount), avg(id), median(amount) from sale ==> 4 | 3 | 2 | 3 | 2 | 35.50 | 11.83333333 | 2.500000 | 10.00000
select listagg(shop), listagg(distinct shop, ',') within group (order by shop desc), listagg(id, '-') within group (order by amount) from sale ==> northnorthsouth | south,north | 4-1-2-3
select listagg(shop) || '.', array_agg(id), sum(id), avg(id), object_agg(shop, id) from sale where false ==> . | [] | NULL | NULL | {}
select array_agg(shop) within group (order by id desc), array_agg(distinct id * 3) within group (order by id * 3), object_agg(id, amount) from sale ==> ["south","north","north"] | [3,6,9,12] | {"1":10,"2":20.5,"4":5}
select max_by(shop, id), min_by(id, amount), booland_agg(id > 1), boolor_agg(id > 1), mode(shop), round(stddev(id), 3), approx_count_distinct(shop) from sale ==> NULL | 4 | false | true | north | 1.291 | 2
select percentile_cont(0.25) within group (order by id), percentile_disc(0.5) within group (order by id), percentile_disc(0.25) within group (order by id desc), percentile_cont(0.25) within group (order by id desc) from sale ==> 1.750 | 2 | 4 | 3.250
select last_value(id) over (order by id), first_value(amount ignore nulls) over (order by day desc), lag(amount) ignore nulls over (order by id), lead(id, 1, 0.5) over (order by id) from sale order by id ==> 4 | 5.00 | NULL | 2.0 ; 4 | 5.00 | 10.00 | 3.0 ; 4 | 5.00 | 20.50 | 4.0 ; 4 | 5.00 | 20.50 | 0.5
select sum(id) over (order by day), sum(id) over (order by id rows 1 preceding), count(*) over (order by day range between interval '1 day' preceding and current row), avg(id) over (), ratio_to_report(id) over () from sale order by id limit 2 ==> 1 | 1 | 1 | 2.500 | 0.100000 ; 6 | 3 | 3 | 2.500 | 0.200000
select listagg(id, ',') within group (order by id desc) over (partition by shop), array_agg(id) over (partition by shop), count(distinct shop) over (), nth_value(id, 2) from first over (order by id) from sale where id = 1 or id = 2 limit 1 ==> 2,1 | [1,2] | 1 | 2
select id, row_number() over (partition by shop order by day desc) as nth from sale qualify nth = 1 order by id ==> 2 | 1 ; 3 | 1 ; 4 | 1
select shop, sum(amount) / sum(sum(amount)) over () as share from sale group by all qualify rank() over (order by sum(amount) desc nulls last) = 1 ==> north | 0.85915493
select date_trunc(month, day) as month, count(*) n from sale group by month having n > 1 ==> 2024-05-01 | 4
select id / 2 as half, half * 2 as whole, dateadd(day, whole, day) from sale where whole = 2 ==> 1.000000 | 2.000000 | 2024-05-04
select shop, grouping(shop), count(*) from sale where id < 3 group by rollup (shop) order by 2 ==> north | 0 | 2 ; NULL | 1 | 2
select count(*) from (select 1 from sale group by grouping sets ((shop, day), (shop), ())) ==> 8
select 1 as one, 'x' as kind, count(*) from sale group by 1, 2 ==> 1 | x | 4
select id % 2 + 1, count(*) from sale group by id % 2 + 1 order by id % 2 + 1 ==> 1 | 2 ; 2 | 2
select distinct id % 2 + 1 from sale order by id % 2 + 1 ==> 1 ; 2
select * from shop join (select id, shop from sale) using (shop) order by id limit 1 ==> north | Oslo | 1
select shop from shop natural full join (select 'east' as shop) order by 1 ==> east ; north ; west
select count(*) from sale s, shop a left join shop b on b.shop = s.shop, shop c join shop ==> 32
select dev.public.sale.id, public.sale.shop from dev..sale where id = 1 ==> 1 | north
select count(*) from identifier('dev.public.sale') a join table('shop') b on a.shop = b.shop where identifier('id') > 1 ==> 1
select * exclude (tags, day) replace (id * 10 as id) rename shop as place from sale where id = 1 ==> 10 | north | 10.00
select s.* ilike '%o%', from sale s where id = 1 ==> north | 10.00
select $2, column1, t.$1 from (values (1, 'a')) t ==> a | 1 | 1
select "ID" from (select 1 as id) where exists (select 1 from sale where sale.id = 4) and id = any (select id from sale) and '1' in (select id from sale) ==> 1
select (select max(day) from sale b where b.shop = a.shop) + 1 from sale a where id = 1 ==> 2024-05-03
select id from sale where (shop, day) in (select 'south', '2024-05-02') ==> 3
select id from sale minus select 1 union all select 9 intersect select 9 order by id desc limit 2 ==> 9 ; 4
select day from sale where id = 1 union all select '05/03/2024' order by 1 ==> 2024-05-01 ; 2024-05-03
(select id from sale order by id limit 1) union all (with w as (select 8) select * from w) order by 1 ==> 1 ; 8
select 1 union all select '1.5' order by 1 ==> 1.00000 ; 1.50000
select 1 a, 2 b union all by name select 3 b order by b ==> 1 | 2 ; NULL | 3
with sale as (select id from sale where id = 1 union all select 7) select sum(id) from sale ==> 8
with up (n) as (select 1 union all select n + 1 from up where n < 4) select sum(n) from up ==> 10
with recursive days as (select '2024-01-30'::date as d union all select dateadd(day, 1, d) from days where d < '2024-02-01') select max(d) from days ==> 2024-02-01
with a as (with a as (select 1 x) select x + 1 as x from a) (with b as (select * from a) select * from b) ==> 2
select end, limit, offset, analyse, window, show, pivot, at, desc, default, user from (select 1 end, 2 as limit, 3 offset, 4 analyse, 5 window, 6 show, 7 pivot, 8 at, 9 desc, 10 default, 11 user) semi ==> 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11
select id, f.index, f.key, f.path, f.value from sale, lateral flatten(tags) f order by 1, 2 ==> 1 | 0 | NULL | [0] | "a" ; 1 | 1 | NULL | [1] | "b" ; 3 | NULL | k | k | [10,9]
select id, value::string from sale, lateral flatten(input => tags, outer => true, mode => 'array') order by 1, 2 ==> 1 | a ; 1 | b ; 2 | NULL ; 3 | NULL ; 4 | NULL
select b.value from sale, table(flatten(tags)) a, table(flatten(a.value)) b order by b.value ==> 9 ; 10
select max(value), sum(value), min(path) from sale, lateral flatten(input => tags, path => 'k') ==> 10 | 19 | k[0]
select count(*) from sale left join lateral flatten(input => tags) f ==> 5
select index, value from table(split_to_table('x;y', ';')) order by 1 ==> 1 | x ; 2 | y
select dateadd(day, seq4(), '2024-01-01'::date) from table(generator(rowcount => 2)) ==> 2024-01-01 ; 2024-01-02
select * from (select shop, day, id from sale) pivot (sum(id) for shop in ('north', 'south' as s)) p order by day ==> 2024-05-01 | 1 | NULL ; 2024-05-02 | 2 | 3 ; 2024-05-04 | NULL | NULL
with w as (select shop, id from sale) select "'south'", "NULL" from w pivot (max(id) for shop in (any order by shop) default on null (0)) ==> 3 | 4
select * from (select 1 as k, 2 as jan, null::int as feb, 3.5 as mar) unpivot (v for m in (jan, feb, mar)) order by v ==> 1 | JAN | 2.0 ; 1 | MAR | 3.5
select a.id, b.id from sale a asof join (select * from sale where id in (2, 4)) b match_condition (a.day > b.day) order by 1 desc limit 2 ==> 4 | 2 ; 3 | NULL
select count(*) from sale sample (2 rows) ==> 2
select distinct table_schema as "table_schema", table_name, case table_type when 'BASE TABLE' then 'table' end from dev.information_schema.tables where table_schema ilike 'public' and table_name ilike 'sa%' ==> PUBLIC | SALE | table
select column_name, data_type, numeric_precision, numeric_scale from information_schema.columns where table_name = 'SALE' and ordinal_position < 4 order by ordinal_position ==> ID | NUMBER | 38 | 0 ; SHOP | TEXT | NULL | NULL ; AMOUNT | NUMBER | 10 | 2
select shop as place, count(*) from sale where id < 3 group by upper(place), place ==> north | 2
select shop, sum(amount) as amount from sale group by shop order by -amount, sum(amount) limit 1 ==> north | 30.50
select -id as id from sale order by id + 0, 'x' limit 1 ==> -4
select (select max(id) from sale) as newest, newest + 1, count(distinct *) from shop ==> 4 | 5 | 2
select 7 as k, count(*) from sale group by k order by k ==> 7 | 4
select sum(column1), count(column2), max(column3) from values ${Array.from({ length: 30 }, (_, n) => `(${n}.5, null, 'it''s "${n}"')`).join()} ==> 450.0 | 0 | it's "9"
select nope from sale ==> !"NOPE"
select nope + 1, upper(nope), nope::date, nope / 2, dateadd(day, 1, nope) from sale ==> !"NOPE"
select * from nowhere ==> !DEV.PUBLIC.NOWHERE' does not exist
select id from sale where ==> !end of the statement
select (1 ==> !never closed
select day(day) as nth, iff(nth > 1, 'late', 'early') as part, count(*) from sale group by 1, 2 order by 1 ==> 1 | early | 1 ; 2 | late | 2 ; 4 | late | 1
select upper(shop) as name, left(name, 1) as initial, count(*) as n, n + 1 from sale where initial = 'N' group by all having initial < 'O' ==> NORTH | N | 2 | 3
select id as a, a + 1 as b from sale group by b, a order by b desc limit 1 ==> 4 | 5
select amuont from sale ==> !"AMUONT" is not in any table
select b.value from sale, lateral flatten(tags) a, lateral flatten(a.value) b order by 1 ==> 9 ; 10
select value:n as value from table(flatten([{'a': 1, 'n': 2}, {'a': 2, 'n': 1}])) order by value ==> 1 ; 2
select distinct tags[0] as first from sale where id < 3 order by 1 desc ==> NULL ; "a"
select f.seq from sale, lateral flatten(tags) f ==> !SEQ
select * from sale at (offset => -60) ==> !Time Travel
select id from sale start with id = 1 connect by id = prior id ==> !CONNECT BY
select "a" from (select 1 as "a", 2 as "A") ==> !letter case
`,
  SET_UP,
);
