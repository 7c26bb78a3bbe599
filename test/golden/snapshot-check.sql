-- run, statement 1
EXECUTE IMMEDIATE 'DECLARE
tidemark_found NUMBER;
tidemark_token_0 VARCHAR;
tidemark_token_1 VARCHAR;
tidemark_columns_0 VARCHAR;
tidemark_streams_0 VARCHAR;
BEGIN
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."RAW"."LANDINGS"'')), to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"'')) INTO :tidemark_token_0, :tidemark_token_1;
EXCEPTION WHEN STATEMENT_ERROR THEN
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."RAW"."LANDINGS"'')) INTO :tidemark_token_0;
EXCEPTION WHEN STATEMENT_ERROR THEN
tidemark_token_0 := NULL;
END;
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"'')) INTO :tidemark_token_1;
EXCEPTION WHEN STATEMENT_ERROR THEN
tidemark_token_1 := NULL;
END;
END;
SELECT TO_JSON(ARRAY_AGG(ARRAY_CONSTRUCT(COALESCE(TO_VARCHAR(table_catalog), ''''), COALESCE(TO_VARCHAR(table_schema), ''''), COALESCE(TO_VARCHAR(table_name), ''''), COALESCE(TO_VARCHAR(table_type), ''''), COALESCE(TO_VARCHAR(is_dynamic), ''''), COALESCE(TO_VARCHAR(is_transient), ''''), COALESCE(TO_VARCHAR(is_iceberg), ''''), COALESCE(TO_VARCHAR(row_count), ''''), COALESCE(TO_VARCHAR(created_ms), ''''), COALESCE(TO_VARCHAR(column_name), ''''), COALESCE(TO_VARCHAR(data_type), ''''), COALESCE(TO_VARCHAR(character_maximum_length), ''''), COALESCE(TO_VARCHAR(numeric_precision), ''''), COALESCE(TO_VARCHAR(numeric_scale), ''''), COALESCE(TO_VARCHAR(collation_name), ''''))) WITHIN GROUP (ORDER BY table_catalog, table_schema, table_name, ordinal_position)),
  COUNT(DISTINCT IFF((table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'')), TO_JSON(ARRAY_CONSTRUCT(table_schema, table_name)), NULL))
INTO :tidemark_columns_0, :tidemark_found
FROM (SELECT ''ANALYTICS'' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.collation_name
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'', ''CATCHES'')) OR (table_schema = ''TIDEMARK'' AND table_name IN (''FENCE_CATCHES_783D6EA0C7'', ''RECEIPTS'')) OR (table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''ASIDE_CATCHES_783D6EA0C7_'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''SIDE_CATCHES_783D6EA0C7_''))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'', ''CATCHES'')) OR (table_schema = ''TIDEMARK'' AND table_name IN (''FENCE_CATCHES_783D6EA0C7'', ''RECEIPTS'')) OR (table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''ASIDE_CATCHES_783D6EA0C7_'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''SIDE_CATCHES_783D6EA0C7_''))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name);
IF (tidemark_found <> 2) THEN
SHOW STREAMS IN DATABASE "ANALYTICS";
SELECT TO_JSON(ARRAY_AGG(ARRAY_CONSTRUCT("database_name", "schema_name", "name")))
INTO :tidemark_streams_0 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
END IF;
RETURN TO_JSON(OBJECT_CONSTRUCT(''token_0'', tidemark_token_0, ''token_1'', tidemark_token_1, ''columns_0'', tidemark_columns_0, ''streams_0'', tidemark_streams_0));
END;';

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
tidemark_note_16 VARCHAR DEFAULT NULL;
tidemark_note_19 VARCHAR DEFAULT NULL;
BEGIN
BEGIN
BEGIN create schema if not exists "ANALYTICS"."TIDEMARK"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create table if not exists "ANALYTICS"."TIDEMARK"."RECEIPTS" (format integer, model varchar, relation varchar, version integer, work_id varchar, run_id varchar, attempt varchar, task varchar, start_ms integer, end_ms integer, row_count integer, started_at timestamp_ntz, committed_at timestamp_ntz);
create table if not exists "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" as select 0::integer as version, null::varchar as state, null::varchar as watermark, null::varchar as touched;
create transient table if not exists "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1" as
select DBT_INTERNAL_SOURCE.*, md5(coalesce(to_varchar(DBT_INTERNAL_SOURCE."ID"), '''') || ''|'' || coalesce(to_varchar(''2026-05-04 06:00:00''::timestamp_ntz), '''')) as "DBT_SCD_ID", ''2026-05-04 06:00:00''::timestamp_ntz as "DBT_UPDATED_AT", ''2026-05-04 06:00:00''::timestamp_ntz as "DBT_VALID_FROM", coalesce(nullif(''2026-05-04 06:00:00''::timestamp_ntz, ''2026-05-04 06:00:00''::timestamp_ntz), null) as "DBT_VALID_TO", ''False''::varchar as "DBT_IS_DELETED" from (
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
) as DBT_INTERNAL_SOURCE
;
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 1, state = ''{"format":2,"birth":"run-ID2","version":1,"coverage":{"done":[],"stale":[],"owed":[],"unpinned":[],"positions":{"source:raw.landings":{"relation":{"database":"ANALYTICS","schema":"RAW","name":"LANDINGS"},"identity":"CREATED","token":"TOKEN","feed":{"kind":"none"}}},"events":{"snowflake://analytics/raw/landings":{"birth":"","version":0}},"doubts":[],"builtWith":{"definition":"HASH","definitionWithoutVars":"HASH","columns":{"rows":"dee70e20445e","columns":{"ID":"0eca3ea32dac","BOAT":"693111068822","KILOS":"7d5beba7f276","LANDED_AT":"682f63e2e052","LOADED_AT":"3d9c8edf3e84"}},"perRunVar":false,"history":"own","views":{}}},"changes":[],"restatements":[],"writtenVersion":0,"routineVersion":0,"refreshedVersion":0,"fingerprint":"HASH","intent":{"name":"ASIDE_CATCHES_783D6EA0C7_0_ID1","workId":"run-ID2","marks":{"changed":[{"startMs":-62135596800000,"endMs":253370764800000}],"restated":[]}}}'', touched = null where version = 0;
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
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 1, ''run-ID2'', ''run-ID2'', ''ID1'', ''rebuild'', null, null, :tidemark_rows, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
BEGIN create schema if not exists "ANALYTICS"."GOLDEN"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create or replace transient table "ANALYTICS"."GOLDEN"."CATCHES" clone "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1";
drop table if exists "ANALYTICS"."TIDEMARK"."ASIDE_CATCHES_783D6EA0C7_0_ID1";
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 2, state = ''{"format":2,"birth":"run-ID2","version":2,"coverage":{"done":[],"stale":[],"owed":[],"unpinned":[],"positions":{"source:raw.landings":{"relation":{"database":"ANALYTICS","schema":"RAW","name":"LANDINGS"},"identity":"CREATED","token":"TOKEN","feed":{"kind":"none"}}},"events":{"snowflake://analytics/raw/landings":{"birth":"","version":0}},"doubts":[],"builtWith":{"definition":"HASH","definitionWithoutVars":"HASH","columns":{"rows":"dee70e20445e","columns":{"ID":"0eca3ea32dac","BOAT":"693111068822","KILOS":"7d5beba7f276","LANDED_AT":"682f63e2e052","LOADED_AT":"3d9c8edf3e84"}},"perRunVar":false,"history":"own","views":{}}},"changes":[{"version":2,"ranges":[{"startMs":-62135596800000,"endMs":253370764800000}]}],"restatements":[],"writtenVersion":2,"routineVersion":2,"refreshedVersion":0,"fingerprint":"HASH"}'', touched = null where version = 1;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set touched = coalesce(''identity'' || '' '' || to_varchar((select to_varchar(date_part(epoch_millisecond, max(created))) from "ANALYTICS".information_schema.tables where table_schema = ''GOLDEN'' and table_name = ''CATCHES'')) || '';'', '''') || coalesce(iff(true, ''pinned'' || '';'', null), '''');
tidemark_note_16 := (
select touched from "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7"
);
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 2, ''run-ID2'', ''run-ID2'', ''ID1'', ''publish'', null, null, 0, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
tidemark_note_19 := (
select to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"''))
);
EXCEPTION
WHEN tidemark_stop THEN
ROLLBACK;
WHEN OTHER THEN
ROLLBACK;
RAISE;
END;
RETURN TO_JSON(OBJECT_CONSTRUCT(''status'', tidemark_status, ''rows'', tidemark_rows, ''label'', tidemark_label, ''detail'', tidemark_detail, ''notes'', ARRAY_CONSTRUCT(OBJECT_CONSTRUCT(''label'', ''findings'', ''text'', tidemark_note_16), OBJECT_CONSTRUCT(''label'', ''token'', ''text'', tidemark_note_19))));
END;';

-- run, statement 1
EXECUTE IMMEDIATE 'DECLARE
tidemark_found NUMBER;
tidemark_token_0 VARCHAR;
tidemark_token_1 VARCHAR;
tidemark_columns_0 VARCHAR;
tidemark_streams_0 VARCHAR;
BEGIN
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."RAW"."LANDINGS"'')), to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"'')) INTO :tidemark_token_0, :tidemark_token_1;
EXCEPTION WHEN STATEMENT_ERROR THEN
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."RAW"."LANDINGS"'')) INTO :tidemark_token_0;
EXCEPTION WHEN STATEMENT_ERROR THEN
tidemark_token_0 := NULL;
END;
BEGIN
SELECT to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"'')) INTO :tidemark_token_1;
EXCEPTION WHEN STATEMENT_ERROR THEN
tidemark_token_1 := NULL;
END;
END;
SELECT TO_JSON(ARRAY_AGG(ARRAY_CONSTRUCT(COALESCE(TO_VARCHAR(table_catalog), ''''), COALESCE(TO_VARCHAR(table_schema), ''''), COALESCE(TO_VARCHAR(table_name), ''''), COALESCE(TO_VARCHAR(table_type), ''''), COALESCE(TO_VARCHAR(is_dynamic), ''''), COALESCE(TO_VARCHAR(is_transient), ''''), COALESCE(TO_VARCHAR(is_iceberg), ''''), COALESCE(TO_VARCHAR(row_count), ''''), COALESCE(TO_VARCHAR(created_ms), ''''), COALESCE(TO_VARCHAR(column_name), ''''), COALESCE(TO_VARCHAR(data_type), ''''), COALESCE(TO_VARCHAR(character_maximum_length), ''''), COALESCE(TO_VARCHAR(numeric_precision), ''''), COALESCE(TO_VARCHAR(numeric_scale), ''''), COALESCE(TO_VARCHAR(collation_name), ''''))) WITHIN GROUP (ORDER BY table_catalog, table_schema, table_name, ordinal_position)),
  COUNT(DISTINCT IFF((table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'')), TO_JSON(ARRAY_CONSTRUCT(table_schema, table_name)), NULL))
INTO :tidemark_columns_0, :tidemark_found
FROM (SELECT ''ANALYTICS'' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.collation_name
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'', ''CATCHES'')) OR (table_schema = ''TIDEMARK'' AND table_name IN (''FENCE_CATCHES_783D6EA0C7'', ''RECEIPTS'')) OR (table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''ASIDE_CATCHES_783D6EA0C7_'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''SIDE_CATCHES_783D6EA0C7_''))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = ''GOLDEN'' AND table_name IN (''CATCHES'', ''CATCHES'')) OR (table_schema = ''TIDEMARK'' AND table_name IN (''FENCE_CATCHES_783D6EA0C7'', ''RECEIPTS'')) OR (table_schema = ''RAW'' AND table_name IN (''LANDINGS'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''ASIDE_CATCHES_783D6EA0C7_'')) OR (table_schema = ''TIDEMARK'' AND STARTSWITH(table_name, ''SIDE_CATCHES_783D6EA0C7_''))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name);
IF (tidemark_found <> 2) THEN
SHOW STREAMS IN DATABASE "ANALYTICS";
SELECT TO_JSON(ARRAY_AGG(ARRAY_CONSTRUCT("database_name", "schema_name", "name")))
INTO :tidemark_streams_0 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
END IF;
RETURN TO_JSON(OBJECT_CONSTRUCT(''token_0'', tidemark_token_0, ''token_1'', tidemark_token_1, ''columns_0'', tidemark_columns_0, ''streams_0'', tidemark_streams_0));
END;';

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
tidemark_note_10 VARCHAR DEFAULT NULL;
BEGIN
BEGIN
create or replace temporary table "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as
select DBT_INTERNAL_SOURCE.*, case when tidemark_last is null then ''2026-05-04 06:00:00''::timestamp_ntz when ''2026-05-04 06:00:00''::timestamp_ntz > tidemark_last then ''2026-05-04 06:00:00''::timestamp_ntz else greatest(tidemark_last, ''2026-05-04 06:00:00''::timestamp_ntz) end as tidemark_begins from (
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
) as DBT_INTERNAL_SOURCE left join (select DBT_INTERNAL_DEST."ID" as tidemark_key_0, max(iff((DBT_INTERNAL_DEST."DBT_VALID_TO" is null), DBT_INTERNAL_DEST."DBT_VALID_FROM", DBT_INTERNAL_DEST."DBT_VALID_TO")) as tidemark_last from "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST group by DBT_INTERNAL_DEST."ID") as tidemark_history on DBT_INTERNAL_SOURCE."ID" is not distinct from tidemark_key_0
;
BEGIN TRANSACTION;
update "ANALYTICS"."TIDEMARK"."FENCE_CATCHES_783D6EA0C7" set version = 3, state = ''{"format":2,"birth":"run-ID2","version":3,"coverage":{"done":[],"stale":[],"owed":[],"unpinned":[],"positions":{"source:raw.landings":{"relation":{"database":"ANALYTICS","schema":"RAW","name":"LANDINGS"},"identity":"CREATED","token":"TOKEN","feed":{"kind":"none"}}},"events":{"snowflake://analytics/raw/landings":{"birth":"","version":0}},"doubts":[],"builtWith":{"definition":"HASH","definitionWithoutVars":"HASH","columns":{"rows":"dee70e20445e","columns":{"ID":"0eca3ea32dac","BOAT":"693111068822","KILOS":"7d5beba7f276","LANDED_AT":"682f63e2e052","LOADED_AT":"3d9c8edf3e84"}},"perRunVar":false,"history":"own","views":{}},"identity":"CREATED"},"changes":[{"version":2,"ranges":[{"startMs":-62135596800000,"endMs":253370764800000}]}],"restatements":[],"writtenVersion":3,"routineVersion":3,"refreshedVersion":0,"fingerprint":"HASH"}'', touched = null where version = 2;
tidemark_count := SQLROWCOUNT;
IF (COALESCE(tidemark_count, 0) <> 1) THEN tidemark_status := ''fenced''; RAISE tidemark_stop; END IF;
tidemark_detail := (
select nullif(listagg(''('' || left(example, 200) || '')'', '' ''), '''') from (select coalesce(to_varchar("ID"), ''NULL'') as example from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" group by "ID" having count(*) > 1 order by 1 limit 3) as examples
);
IF (tidemark_detail IS NOT NULL) THEN tidemark_label := ''duplicate-key''; tidemark_status := ''refused''; RAISE tidemark_stop; END IF;
update "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST set "DBT_VALID_TO" = DBT_INTERNAL_SOURCE.tidemark_begins from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE where DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID" and (DBT_INTERNAL_DEST."DBT_VALID_TO" is null) and (not (DBT_INTERNAL_DEST."KILOS" is not distinct from DBT_INTERNAL_SOURCE."KILOS") or coalesce(DBT_INTERNAL_DEST."DBT_IS_DELETED", ''False'') = ''True'');
insert into "ANALYTICS"."GOLDEN"."CATCHES" ("ID", "BOAT", "KILOS", "LANDED_AT", "LOADED_AT", "DBT_SCD_ID", "DBT_UPDATED_AT", "DBT_VALID_FROM", "DBT_VALID_TO", "DBT_IS_DELETED") select DBT_INTERNAL_SOURCE."ID", DBT_INTERNAL_SOURCE."BOAT", DBT_INTERNAL_SOURCE."KILOS", DBT_INTERNAL_SOURCE."LANDED_AT", DBT_INTERNAL_SOURCE."LOADED_AT", md5(coalesce(to_varchar(DBT_INTERNAL_SOURCE."ID"), '''') || ''|'' || coalesce(to_varchar(DBT_INTERNAL_SOURCE.tidemark_begins), '''')), ''2026-05-04 06:00:00''::timestamp_ntz, DBT_INTERNAL_SOURCE.tidemark_begins, coalesce(nullif(DBT_INTERNAL_SOURCE.tidemark_begins, DBT_INTERNAL_SOURCE.tidemark_begins), null), ''False''::varchar from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE where not exists (select 1 from "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST where DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID" and (DBT_INTERNAL_DEST."DBT_VALID_TO" is null));
tidemark_count := SQLROWCOUNT;
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
insert into "ANALYTICS"."GOLDEN"."CATCHES" ("ID", "BOAT", "KILOS", "LANDED_AT", "LOADED_AT", "DBT_SCD_ID", "DBT_UPDATED_AT", "DBT_VALID_FROM", "DBT_VALID_TO", "DBT_IS_DELETED") select DBT_INTERNAL_DEST."ID", DBT_INTERNAL_DEST."BOAT", DBT_INTERNAL_DEST."KILOS", DBT_INTERNAL_DEST."LANDED_AT", DBT_INTERNAL_DEST."LOADED_AT", md5(coalesce(to_varchar(DBT_INTERNAL_DEST."ID"), '''') || ''|'' || coalesce(to_varchar(greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz)), '''') || ''|'' || coalesce(to_varchar(''deleted''), '''')), greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz), greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz), coalesce(nullif(greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz), greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz)), null), ''True''::varchar from "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST where (DBT_INTERNAL_DEST."DBT_VALID_TO" is null) and not (coalesce(DBT_INTERNAL_DEST."DBT_IS_DELETED", ''False'') = ''True'') and not exists (select 1 from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE where DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID");
tidemark_count := SQLROWCOUNT;
tidemark_rows := tidemark_rows + COALESCE(tidemark_count, 0);
update "ANALYTICS"."GOLDEN"."CATCHES" as DBT_INTERNAL_DEST set "DBT_VALID_TO" = greatest(DBT_INTERNAL_DEST."DBT_VALID_FROM", ''2026-05-04 06:00:00''::timestamp_ntz) where (DBT_INTERNAL_DEST."DBT_VALID_TO" is null) and not (coalesce(DBT_INTERNAL_DEST."DBT_IS_DELETED", ''False'') = ''True'') and not exists (select 1 from "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3" as DBT_INTERNAL_SOURCE where DBT_INTERNAL_DEST."ID" is not distinct from DBT_INTERNAL_SOURCE."ID");
insert into "ANALYTICS"."TIDEMARK"."RECEIPTS" select 1, ''catches'', ''"ANALYTICS"."GOLDEN"."CATCHES"'', 3, ''run-ID4'', ''run-ID4'', ''ID3'', ''increment'', null, null, :tidemark_rows, ''2026-05-04 06:00:00''::timestamp_ntz, current_timestamp()::timestamp_ntz;
COMMIT;
tidemark_note_10 := (
select to_varchar(system$last_change_commit_time(''"ANALYTICS"."GOLDEN"."CATCHES"''))
);
EXCEPTION
WHEN tidemark_stop THEN
ROLLBACK;
WHEN OTHER THEN
ROLLBACK;
BEGIN drop table if exists "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
RAISE;
END;
BEGIN drop table if exists "ANALYTICS"."TIDEMARK"."STAGE_CATCHES_783D6EA0C7_ID3"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
RETURN TO_JSON(OBJECT_CONSTRUCT(''status'', tidemark_status, ''rows'', tidemark_rows, ''label'', tidemark_label, ''detail'', tidemark_detail, ''notes'', ARRAY_CONSTRUCT(OBJECT_CONSTRUCT(''label'', ''token'', ''text'', tidemark_note_10))));
END;';
