-- run, statement 1
SELECT table_catalog, table_schema, table_name, table_type, is_dynamic, is_transient, is_iceberg, row_count, created_ms, column_name, data_type, character_maximum_length, numeric_precision, numeric_scale, collation_name FROM (SELECT 'ANALYTICS' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.collation_name
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'SIDE_CATCHES_783D6EA0C7_'))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'SIDE_CATCHES_783D6EA0C7_'))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name)
ORDER BY table_catalog, table_schema, table_name, ordinal_position;

-- run, statement 2
EXECUTE IMMEDIATE 'DECLARE
tidemark_stop EXCEPTION (-20001, ''Tidemark stopped the batch'');
tidemark_status VARCHAR DEFAULT ''done'';
tidemark_rows NUMBER DEFAULT 0;
tidemark_count NUMBER DEFAULT NULL;
tidemark_label VARCHAR DEFAULT NULL;
tidemark_detail VARCHAR DEFAULT NULL;
BEGIN
BEGIN
BEGIN create schema if not exists "ANALYTICS"."GOLDEN"; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
BEGIN EXECUTE IMMEDIATE ''use schema "ANALYTICS"."GOLDEN"''; EXCEPTION WHEN OTHER THEN tidemark_count := NULL; END;
create or replace secure view "ANALYTICS"."GOLDEN"."CATCHES" copy grants as (
select id, boat, kilos, landed_at, loaded_at from ANALYTICS.raw.landings
);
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
SELECT table_catalog, table_schema, table_name, table_type, is_dynamic, is_transient, is_iceberg, row_count, created_ms, column_name, data_type, character_maximum_length, numeric_precision, numeric_scale, collation_name FROM (SELECT 'ANALYTICS' AS table_catalog, t.table_schema, t.table_name, t.table_type,
  t.is_dynamic, t.is_transient, t.is_iceberg, t.row_count,
  TO_VARCHAR(DATE_PART(epoch_millisecond, t.created)) AS created_ms, c.ordinal_position,
  c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.collation_name
FROM (SELECT * FROM "ANALYTICS".information_schema.tables WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'SIDE_CATCHES_783D6EA0C7_'))) AS t
LEFT JOIN (SELECT * FROM "ANALYTICS".information_schema.columns WHERE (table_schema = 'GOLDEN' AND table_name IN ('CATCHES')) OR (table_schema = 'TIDEMARK' AND table_name IN ('FENCE_CATCHES_783D6EA0C7', 'RECEIPTS')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'ASIDE_CATCHES_783D6EA0C7_')) OR (table_schema = 'TIDEMARK' AND STARTSWITH(table_name, 'SIDE_CATCHES_783D6EA0C7_'))) AS c
  ON c.table_schema = t.table_schema AND c.table_name = t.table_name)
ORDER BY table_catalog, table_schema, table_name, ordinal_position;

-- run, statement 2
select view_definition, is_secure from "ANALYTICS".information_schema.views where table_schema = 'GOLDEN' and table_name = 'CATCHES';

-- run, statement 3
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
