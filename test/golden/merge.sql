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
EXECUTE IMMEDIATE 'DECLARE
tidemark_columns RESULTSET;
BEGIN
SELECT * FROM (
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
) LIMIT 0;
DESCRIBE RESULT LAST_QUERY_ID();
tidemark_columns := (SELECT "name", "type" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
RETURN TABLE(tidemark_columns);
END;';

-- run, statement 3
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
create transient table if not exists "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1" as
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
;
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 1, state = ''{"format":1,"birth":"run-ID2","version":1,"coverage":{"done":[],"stale":[],"seen":{},"cursors":{}},"changes":[],"restatements":[],"fingerprint":"HASH","intent":{"name":"ASIDE_CATCHES_783D6EA0C7_0_ID1","workId":"run-ID2","marks":{"changed":[],"restated":[]}}}'', touched = null where version = 0;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
tidemark_detail := (
select nullif(listagg(''('' || left(example, 200) || '')'', '' ''), '''') from (select coalesce(to_varchar("ID"), ''NULL'') as example from "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1" group by "ID" having count(*) > 1 order by 1 limit 3) as examples
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''duplicate-key''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
tidemark_count := (
select count(*) from "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1"
);
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
tidemark_detail := (
select to_varchar(failures) from (select count(*) as failures from (
select * from "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1" where (boat) is null
) as tidemark_failures) as counted where failures != 0
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''test:not_null_catches_boat''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 1, ''run-ID2'', ''run-ID2'', ''ID1'', ''rebuild'', null, null, :tidemark_rows, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
create schema if not exists "ANALYTICS"."GOLDEN";
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create or replace transient table "ANALYTICS"."GOLDEN"."CATCHES" clone "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1";
drop table if exists "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1";
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 2, state = ''{"format":1,"birth":"run-ID2","version":2,"coverage":{"done":[],"stale":[],"seen":{},"cursors":{}},"changes":[],"restatements":[],"fingerprint":"HASH"}'', touched = null where version = 1;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 2, ''run-ID2'', ''run-ID2'', ''ID1'', ''publish'', null, null, 0, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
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
EXECUTE IMMEDIATE 'DECLARE
tidemark_columns RESULTSET;
BEGIN
SELECT * FROM (
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
) LIMIT 0;
DESCRIBE RESULT LAST_QUERY_ID();
tidemark_columns := (SELECT "name", "type" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())));
RETURN TABLE(tidemark_columns);
END;';

-- run, statement 3
EXECUTE IMMEDIATE 'DECLARE
tidemark_stop EXCEPTION (-20001, ''Tidemark stopped the batch'');
tidemark_status VARCHAR DEFAULT ''done'';
tidemark_rows NUMBER DEFAULT 0;
tidemark_count NUMBER DEFAULT NULL;
tidemark_label VARCHAR DEFAULT NULL;
tidemark_detail VARCHAR DEFAULT NULL;
BEGIN
BEGIN
create or replace temporary table "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
;
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 3, state = ''{"format":1,"birth":"run-ID2","version":3,"coverage":{"done":[],"stale":[],"seen":{},"cursors":{}},"changes":[],"restatements":[],"fingerprint":"HASH"}'', touched = null where version = 2;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
tidemark_detail := (
select nullif(listagg(''('' || left(example, 200) || '')'', '' ''), '''') from (select coalesce(to_varchar("ID"), ''NULL'') as example from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" group by "ID" having count(*) > 1 order by 1 limit 3) as examples
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''duplicate-key''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
tidemark_detail := (
select nullif(listagg(''('' || left(example, 200) || '')'', '' ''), '''') from (select coalesce(to_varchar(tidemark_key_0), ''NULL'') as example from (select DBT_INTERNAL_SOURCE."ID" as tidemark_key_0, iff((
DBT_INTERNAL_DEST.kilos > 0
), 1, 0) as visible from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE join "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST on DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID") as pairs group by tidemark_key_0 having max(visible) = 0 order by 1 limit 3) as examples
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''predicate-miss''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
merge into "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST using "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE
on DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID" and (
DBT_INTERNAL_DEST.kilos > 0
)
when matched then update set "ID" = DBT_INTERNAL_SOURCE."ID", "BOAT" = DBT_INTERNAL_SOURCE."BOAT", "KILOS" = DBT_INTERNAL_SOURCE."KILOS", "LANDED_AT" = DBT_INTERNAL_SOURCE."LANDED_AT", "LOADED_AT" = DBT_INTERNAL_SOURCE."LOADED_AT"
when not matched then insert ("ID", "BOAT", "KILOS", "LANDED_AT", "LOADED_AT") values (DBT_INTERNAL_SOURCE."ID", DBT_INTERNAL_SOURCE."BOAT", DBT_INTERNAL_SOURCE."KILOS", DBT_INTERNAL_SOURCE."LANDED_AT", DBT_INTERNAL_SOURCE."LOADED_AT");
tidemark_count := SQLROWCOUNT;
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
tidemark_detail := (
select to_varchar(failures) from (select count(*) as failures from (
select * from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" where (boat) is null
) as tidemark_failures) as counted where failures != 0
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''test:not_null_catches_boat''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 3, ''run-ID4'', ''run-ID4'', ''ID3'', ''increment'', null, null, :tidemark_rows, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
EXCEPTION
WHEN tidemark_stop THEN
ROLLBACK;
WHEN OTHER THEN
ROLLBACK;
BEGIN drop table if exists "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
RAISE;
END;
BEGIN drop table if exists "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
RETURN TO_JSON(OBJECT_CONSTRUCT(''status'', tidemark_status, ''rows'', tidemark_rows, ''label'', tidemark_label, ''detail'', tidemark_detail, ''notes'', ARRAY_CONSTRUCT()));
END;';
