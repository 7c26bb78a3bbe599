import { examples } from './examples.js';

examples(String.raw`
create table a (id int primary key, s varchar(5) default 'x' comment 'y', unique (s)); insert into a (id) values (1), (1); select * from a ==> 1 | x ; 1 | x
create table b (id int not null); insert into b values (null) ==> !NOT NULL
create table c (id int autoincrement start 5 increment 2, s text); insert into c (s) values ('a'), ('b'); select id from c ==> 5 ; 7
create table d as select 1 as n, null as z; insert into d values (3000000000, 'text'); select max(n), max(z) from d ==> 3000000000 | text
create table e (n number(5,1), d date) as select 1.25, '03/04/2023'; select n, d from e ==> 1.3 | 2023-03-04
create table f as select 1 as n, 2 as n ==> !duplicate column name
create table g (s text, n int); insert into g select parse_json('"a"'), 2.5::float; update g set s = parse_json('"b"') || s; select * from g ==> ba | 3
create or replace iceberg table h catalog = 'SNOWFLAKE' external_volume = 'v' base_location = 'h' cluster by (n) copy grants as (select 1 as n); create table h2 clone h; delete from h; select * from h2 ==> 1
create table i as select 1 n; create table if not exists i as select 2 n; create or replace table i as select n + 10 as n from i; select * from i ==> 11
create table j (n int); create table j (n int) ==> !already exists
create table k (n int); create or replace view k as select 1 ==> !already exists as TABLE
create view l as select 1 n; create or replace table l (n int) ==> !already exists as VIEW
create view m (x comment 'c') copy grants as select 1; select x from m ==> 1
create table n as select 1 v; create temp table dev.public.n as select 2 v; create table n2 as select * from n; drop table n; select n.v, n2.v from n, n2 ==> 1 | 2
create table nowhere.t (n int) ==> !Schema 'DEV.NOWHERE' does not exist
create schema if not exists raw.shop; create table raw.shop.o (n int); create table o (n int); begin; insert into raw.shop.o values (1); insert into o values (2); commit; select * from o, raw.shop.o p ==> 2 | 1
create database other; use database other; create table p as select current_database() d; use schema dev.public; select * from other.public.p ==> OTHER
create schema gone; create table gone.t (n int); drop schema gone; drop table if exists gone.t; drop view if exists a.b.c; select * from gone.t ==> !does not exist
create table q as select 1 a, 2 b; alter table q add column if not exists a int; alter table q add column c date, d text; alter table q drop column b; alter table q rename column d to e; alter table q rename to q2; select a, c + 1, e from q2 ==> 1 | NULL | NULL
create table r (n number(5,2), s varchar(3)); alter table r alter column n set data type number(20,2); alter table r alter s type varchar(9); insert into r values (123456789.5, 'long'); select * from r ==> 123456789.50 | long
create table s (n int); alter table s alter column n set data type date ==> !Cannot change column N
create table t (n int); alter table t cluster by (n); alter table t resume recluster; grant select on t to role r; comment on table t is 'x'; use warehouse w; alter session set query_tag = 'x', timezone = 'UTC'; select count(*) from t ==> 0
alter session set timezone = 'Asia/Tokyo' ==> !TIMEZONE
create table u as select * from values (1, 'a'), (null, 'b'), (3, 'c') v(k, s); merge into u d using (select * from values (null, 'B'), (3, null), (4, 'D') v(k, s)) n on d.k is not distinct from n.k when matched and n.s is null then delete when matched then update set d.s = n.s when not matched and k > 0 then insert (k, s) values (k, s); select * from u order by k ==> 1 | a ; 4 | D ; NULL | B
create table v as select 1 k, 0 n; merge into v using (select 1 k union all select 1) s on v.k = s.k when matched then update set n = 1 ==> !more than once
create table w as select * from values (1, 0), (2, 0) v(k, n); update w as x set x.n = y.n from (select 1 k, 5 n) y where x.k = y.k; delete from w as x using (select 2 k) y where x.k = y.k; select * from w ==> 1 | 5
create table x as select 1 n; insert overwrite into x select n + 1 from x; insert into x (with c as (select 5) select * from c); select * from x ==> 2 ; 5
create table y as select 1 n; begin; truncate table y; rollback; select * from y ==> 1
create table z (n int); begin; insert into z values (1); create table z2 like z; rollback; select count(*) from z ==> 1
create function half(n number(10,2)) returns number(10,2) as $$ n / 2 $$; select half(5), public.half(half('1')) / 5 ==> 2.50 | 0.05000000
create function js() returns int language javascript as 'return 1' ==> !JAVASCRIPT
create table base as select 1 n; create view over_base as select * from base; select * from over_base; create or replace table base as select '2024-01-01'::date n; select n + 1 from over_base ==> 2024-01-02
create dynamic table dt target_lag = '1 hour' warehouse = w as select 1 n; alter dynamic table dt refresh; select * from dt ==> 1
create table cents as select 5 n; create view halves (h) as select n / 2 from cents; create view doubles as select h * 2 as d from halves; create or replace table cents as select 0.5 n; select d from doubles ==> 0.5000000
create view inner_v as select 1 n; create view outer_v as select n::varchar s from inner_v; create or replace view inner_v as select parse_json('"x"') n; select s from outer_v ==> x
create view ring as select 1 n; create or replace view ring as select * from ring; select * from ring ==> !reads itself
set since = (select '2024-01-31'::date); set days = 1 + 1; select dateadd(day, $days, $since) ==> 2024-02-02
create schema seen; create table seen.one (n number(4,1)); create view seen.two as select 1 n; show tables in schema seen ==> ONE | DEV | SEEN | TABLE
create table described (n number(4,1), "at" date); desc table described ==> N | NUMBER(4,1) | COLUMN ; at | DATE | COLUMN
show schemas like 'pub%' ==> PUBLIC | DEV
copy into t from @stage ==> !COPY
create stream s on table t ==> !CREATE STREAM
`);
