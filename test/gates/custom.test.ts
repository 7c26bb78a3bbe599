import { expect, test } from 'vitest';
import { procedureSql } from '../../src/statements/write/python-procedure.js';
import { compile } from '../project/scratch-project.js';
import { modelIn, world } from '../support/world.js';

const FEED = "create table feed as select 1 as id, 'a' as note";
const TESTED = 'models: [{ name: m, columns: [{ name: note, data_tests: [not_null] }] }]';

test('a custom strategy, and an override of the merge, run in the batch with its tests', async () => {
  const w = await world({
    'macros/own.sql': `
      {% macro get_incremental_newest_sql(given) %}
        {% set lowest = run_query('select min(id) from ' ~ given.temp_relation)[0][0] %}
        begin; delete from {{ given.target_relation }} where id >= {{ lowest }};
        {{ get_incremental_append_sql(given) }}; commit;
      {% endmacro %}
      {% macro snowflake__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) %}
        {{ default__get_merge_sql(target, source, unique_key, dest_columns) }}; update {{ target }} set note = upper(note)
      {% endmacro %}`,
    'models/m.sql':
      "{{ config(materialized='incremental', incremental_strategy='newest') }} select * from feed",
    'models/merged.sql':
      "{{ config(materialized='incremental', unique_key='id') }} select * from feed",
    'models/p.yml': TESTED,
  });
  await w.sql(FEED);
  await w.run();
  await w.sql("update feed set note = 'b'");
  expect((await w.run()).status).toBe('succeeded');
  expect(await w.sql('select * from m union all select * from merged order by 2')).toEqual([
    '1|B',
    '1|b',
  ]);
  await w.sql('update feed set note = null');
  expect(modelIn(await w.run(), 'm').status).toBe('failed');
  expect(await w.sql('select * from m')).toEqual(['1|b']);
});

test('a custom materialization runs with its hooks, and its tests hold its readers back on a retry too', async () => {
  const w = await world({
    'macros/own.sql': `{% materialization piled, default %}
      {{ run_hooks(pre_hooks) }}
      {% call statement('main') %}
        {% if load_relation(this) %} insert into {{ this }} {{ sql }} {% else %} {{ create_table_as(false, this, sql) }} {% endif %}
      {% endcall %}
      {{ run_hooks(post_hooks) }}{% do adapter.commit() %}{% do persist_docs(this, model) %}
      {{ return({'relations': [this]}) }}
    {% endmaterialization %}`,
    'models/m.sql':
      "{{ config(materialized='piled', schema='own', post_hook='insert into trail select count(*) from {{ this }}') }} select * from feed",
    'models/reader.sql':
      "{{ config(materialized='incremental', unique_key='id') }} select * from {{ ref('m') }} {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    'models/p.yml': TESTED,
  });
  await w.sql(`${FEED}; create table trail (n int)`);
  await w.run();
  await w.sql('update feed set id = 0');
  await w.run();
  expect(await w.sql('select id from reader order by 1')).toEqual(['0', '1']);
  await w.sql('update feed set note = null');
  const failed = await w.run();
  expect(modelIn(await w.run({ retry: failed.id }), 'reader').status).toBe('skipped');
  expect(await w.sql('select n from trail order by 1')).toEqual(['1', '2', '3']);
});

test('a Python model declares its settings and inputs, and is sent as a procedure', async () => {
  const project = await compile({
    'models/a.sql': 'select 1 as n',
    'models/m.py': `def model(dbt, session):
    """Not dbt.ref("absent")."""
    dbt.config(materialized="incremental", packages=["numpy"], secrets={"key": "vault.key"})  # dbt.ref("absent")
    return dbt.ref(
        "a")`,
  });
  const { parents, build, code } = project.model('m');
  expect([parents, build.kind, project.warnings]).toEqual([['a'], 'incremental', []]);
  expect(procedureSql('m', code.config, 'CODE')).toBe(`WITH m__dbt_sp AS PROCEDURE ()
RETURNS STRING
LANGUAGE PYTHON
RUNTIME_VERSION = '3.10'
PACKAGES = ('numpy', 'snowflake-snowpark-python')
SECRETS = ('key' = vault.key)
HANDLER = 'main'
EXECUTE AS CALLER
AS $$
CODE
$$
CALL m__dbt_sp()`);
});
