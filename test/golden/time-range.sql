-- run, statement 1
SELECT table_catalog, table_schema, table_name, table_type, is_dynamic, is_transient, is_iceberg, row_count, created_ms, column_name, data_type, character_maximum_length, numeric_precision, numeric_scale FROM (SELECT 'ANALYTICS' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_'))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_'))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name)
ORDER BY table_catalog, table_schema, table_name, ordinal_position;

-- run, statement 2
select 0 as input, bucket, count_if(ns > ns) as fresh, coalesce(sum(iff(ns <= ns, mod(ns, 999999937) + 1000000000, 0)), 0) as old_digest,
  coalesce(sum(iff(ns >= floor_ns, mod(ns, 999999937) + 1000000000, 0)), 0) as new_digest, max(ns) as top_ns, max(floor_ns) as floor_ns
from (
  select date_part(epoch_millisecond, date_trunc('day', (landed_at)::timestamp_ltz)) as bucket, date_part(epoch_nanosecond, (loaded_at)::timestamp_ltz) as ns, date_part(epoch_nanosecond, tidemark_floor::timestamp_ltz) as floor_ns
  from "ANALYTICS"."RAW"."LANDINGS", (select dateadd(millisecond, 0, coalesce(max(iff((loaded_at) <= '2026-05-04 06:00:00'::timestamp_ntz, (loaded_at), null)), '1970-01-01 00:00:00'::timestamp_ntz)::timestamp_ltz) as tidemark_floor from "ANALYTICS"."RAW"."LANDINGS" where (loaded_at) is not null) as tidemark_bound
  where (loaded_at) >= tidemark_floor
) as loaded group by bucket;

-- run, statement 3
EXECUTE IMMEDIATE 'DECLARE
tidemark_columns RESULTSET;
BEGIN
SELECT * FROM (
select id, landed_at from ANALYTICS.raw.landings where landed_at between ''2026-05-01 00:00:00'' and ''2026-05-03 23:59:59.999999''
) LIMIT 0;
DESCRIBE RESULT LAST_QUERY_ID();
tidemark_columns := (SELECT "name", "type" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
RETURN TABLE(tidemark_columns);
END;';

-- run, statement 4
EXECUTE IMMEDIATE 'DECLARE
tidemark_stop EXCEPTION (-20001, ''Tidemark stopped the batch'');
tidemark_status VARCHAR DEFAULT ''done'';
tidemark_rows NUMBER DEFAULT 0;
tidemark_count NUMBER DEFAULT NULL;
tidemark_label VARCHAR DEFAULT NULL;
tidemark_detail VARCHAR DEFAULT NULL;
BEGIN
BEGIN
create schema if not exists "ANALYTICS"."TIDEMARK";
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create table if not exists "ANALYTICS"."TIDEMARK"."RECEIPTS" (format integer, model varchar, relation varchar, version integer, work_id varchar, run_id varchar, attempt varchar, task varchar, start_ms integer, end_ms integer, row_count integer, started_at timestamp_ntz, committed_at timestamp_ntz);
create table if not exists "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" as select 0::integer as version, null::varchar as state, null::varchar as watermark, null::varchar as touched;
create schema if not exists "ANALYTICS"."GOLDEN";
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create table if not exists "ANALYTICS"."GOLDEN"."CATCHES" as select * from (
select id, landed_at from ANALYTICS.raw.landings where landed_at between ''2026-05-01 00:00:00'' and ''2026-05-03 23:59:59.999999''
) as tidemark_model limit 0;
alter table "ANALYTICS"."GOLDEN"."CATCHES" cluster by (landed_at);
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 1, state = ''{"format":1,"birth":"run-ID1","version":1,"coverage":{"done":[{"startMs":1777593600000,"endMs":1777852800000}],"stale":[],"seen":{},"cursors":{"source:raw.landings#HASH":{"topNs":"1777712400000000000","floorNs":"1777712400000000000","digests":[{"startMs":1777680000000,"endMs":1777766400000,"digest":"1995888193"}]}}},"changes":[{"version":1,"ranges":[{"startMs":-62135596800000,"endMs":253370764800000}]}],"restatements":[],"fingerprint":"HASH"}'', touched = null where version = 0;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
delete from "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_TARGET where (DBT_INTERNAL_TARGET."LANDED_AT" >= ''2026-05-01 00:00:00''::timestamp_ntz and DBT_INTERNAL_TARGET."LANDED_AT" < ''2026-05-04 00:00:00''::timestamp_ntz);
insert into "ANALYTICS"."GOLDEN"."CATCHES" ("ID", "LANDED_AT") select "ID", "LANDED_AT" from (
select id, landed_at from ANALYTICS.raw.landings where landed_at between ''2026-05-01 00:00:00'' and ''2026-05-03 23:59:59.999999''
) as tidemark_model where ("LANDED_AT" >= ''2026-05-01 00:00:00''::timestamp_ntz and "LANDED_AT" < ''2026-05-04 00:00:00''::timestamp_ntz);
tidemark_count := SQLROWCOUNT;
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''golden.catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 1, ''run-ID1'', ''run-ID1'', ''ID2'', ''slice'', 1777593600000, 1777852800000, :tidemark_rows, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
EXCEPTION
WHEN tidemark_stop THEN
ROLLBACK;
WHEN OTHER THEN
ROLLBACK;
RAISE;
END;
RETURN TO_JSON(OBJECT_CONSTRUCT(''status'', tidemark_status, ''rows'', tidemark_rows, ''label'', tidemark_label, ''detail'', tidemark_detail, ''notes'', ARRAY_CONSTRUCT()));
END;';

-- run, statement 1
SELECT table_catalog, table_schema, table_name, table_type, is_dynamic, is_transient, is_iceberg, row_count, created_ms, column_name, data_type, character_maximum_length, numeric_precision, numeric_scale FROM (SELECT 'ANALYTICS' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_'))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_'))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name)
ORDER BY table_catalog, table_schema, table_name, ordinal_position;

-- run, statement 2
select 0 as input, bucket, count_if(ns > 1777712400000000000) as fresh, coalesce(sum(iff(ns <= 1777712400000000000, mod(ns, 999999937) + 1000000000, 0)), 0) as old_digest,
  coalesce(sum(iff(ns >= floor_ns, mod(ns, 999999937) + 1000000000, 0)), 0) as new_digest, max(ns) as top_ns, max(floor_ns) as floor_ns
from (
  select date_part(epoch_millisecond, date_trunc('day', (landed_at)::timestamp_ltz)) as bucket, date_part(epoch_nanosecond, (loaded_at)::timestamp_ltz) as ns, date_part(epoch_nanosecond, tidemark_floor::timestamp_ltz) as floor_ns
  from "ANALYTICS"."RAW"."LANDINGS", (select dateadd(millisecond, 0, coalesce(max(iff((loaded_at) <= '2026-05-05 06:00:00'::timestamp_ntz, (loaded_at), null)), '2026-05-02 09:00:00'::timestamp_ntz)::timestamp_ltz) as tidemark_floor from "ANALYTICS"."RAW"."LANDINGS" where (loaded_at) >= '2026-05-02 09:00:00.000000000'::timestamp_ntz) as tidemark_bound
  where (loaded_at) >= '2026-05-02 09:00:00.000000000'::timestamp_ntz
) as loaded group by bucket;

-- run, statement 3
EXECUTE IMMEDIATE 'DECLARE
tidemark_columns RESULTSET;
BEGIN
SELECT * FROM (
select id, landed_at from ANALYTICS.raw.landings where landed_at between ''2026-05-03 00:00:00'' and ''2026-05-04 23:59:59.999999''
) LIMIT 0;
DESCRIBE RESULT LAST_QUERY_ID();
tidemark_columns := (SELECT "name", "type" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
RETURN TABLE(tidemark_columns);
END;';

-- run, statement 4
EXECUTE IMMEDIATE 'DECLARE
tidemark_stop EXCEPTION (-20001, ''Tidemark stopped the batch'');
tidemark_status VARCHAR DEFAULT ''done'';
tidemark_rows NUMBER DEFAULT 0;
tidemark_count NUMBER DEFAULT NULL;
tidemark_label VARCHAR DEFAULT NULL;
tidemark_detail VARCHAR DEFAULT NULL;
BEGIN
BEGIN
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 2, state = ''{"format":1,"birth":"run-ID1","version":2,"coverage":{"done":[{"startMs":1777593600000,"endMs":1777939200000}],"stale":[],"seen":{},"cursors":{"source:raw.landings#HASH":{"topNs":"1777870800000000000","floorNs":"1777870800000000000","digests":[{"startMs":1777766400000,"endMs":1777852800000,"digest":"1005867456"}]}}},"changes":[{"version":1,"ranges":[{"startMs":-62135596800000,"endMs":253370764800000}]},{"version":2,"ranges":[{"startMs":1777766400000,"endMs":1777939200000}]}],"restatements":[{"version":2,"ranges":[{"startMs":1777766400000,"endMs":1777852800000}]}],"fingerprint":"HASH"}'', touched = null where version = 1;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
delete from "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_TARGET where (DBT_INTERNAL_TARGET."LANDED_AT" >= ''2026-05-03 00:00:00''::timestamp_ntz and DBT_INTERNAL_TARGET."LANDED_AT" < ''2026-05-05 00:00:00''::timestamp_ntz);
insert into "ANALYTICS"."GOLDEN"."CATCHES" ("ID", "LANDED_AT") select "ID", "LANDED_AT" from (
select id, landed_at from ANALYTICS.raw.landings where landed_at between ''2026-05-03 00:00:00'' and ''2026-05-04 23:59:59.999999''
) as tidemark_model where ("LANDED_AT" >= ''2026-05-03 00:00:00''::timestamp_ntz and "LANDED_AT" < ''2026-05-05 00:00:00''::timestamp_ntz);
tidemark_count := SQLROWCOUNT;
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''golden.catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 2, ''run-ID3'', ''run-ID3'', ''ID4'', ''slice'', 1777766400000, 1777939200000, :tidemark_rows, ''2026-05-05 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
EXCEPTION
WHEN tidemark_stop THEN
ROLLBACK;
WHEN OTHER THEN
ROLLBACK;
RAISE;
END;
RETURN TO_JSON(OBJECT_CONSTRUCT(''status'', tidemark_status, ''rows'', tidemark_rows, ''label'', tidemark_label, ''detail'', tidemark_detail, ''notes'', ARRAY_CONSTRUCT()));
END;';
