/** A small dbt project with a node of most kinds. One of its tests fails. */
export const FERRY = {
  'dbt_project.yml':
    'name: ferry\nprofile: ferry\nmodels: { ferry: { +persist_docs: { relation: true, columns: true } } }',
  'profiles.yml': 'ferry: { target: dev, outputs: { dev: { type: duckdb, schema: public } } }',
  'seeds/trips.csv': 'id,cars\n1,4\n2,6\n',
  'macros/fare.sql': '{% macro fare() %}2{% endmacro %}',
  'models/docs.md': "{% docs paid %}What the cars' drivers paid.{% enddocs %}",
  'models/loads.sql': "{{ config(materialized='ephemeral') }} select * from {{ ref('trips') }}",
  'models/fares.sql': `{{ config(materialized='incremental', unique_key='id', post_hook='select 1') }}
select id, cars * {{ fare() }} as paid from {{ ref('loads') }}`,
  'models/takings_v1.sql': "select sum(paid) as paid from {{ ref('fares') }}",
  'models/p.yml': `
sources:
  - name: quay
    schema: public
    config: { loaded_at_field: "'2020-01-01'::date", freshness: { warn_after: { count: 1, period: day } } }
    tables: [{ name: trips, columns: [{ name: id, data_tests: [not_null] }] }]
groups: [{ name: money, owner: { email: money@example.com } }]
models:
  - name: fares
    description: One row for each trip.
    config: { group: money }
    columns:
      - name: paid
        description: "{{ doc('paid') }}"
        data_tests: [unique, { accepted_values: { arguments: { values: [8, 12], quote: false } } }]
  - { name: takings, description: All of it., versions: [{ v: 1 }], columns: [{ name: paid, description: In all. }] }
exposures: [{ name: board, type: dashboard, owner: { name: Quay }, depends_on: [ref('fares')] }]`,
  'tests/small_takings.sql': "select * from {{ ref('takings') }} where paid > 10",
  'snapshots/s.sql': `{% snapshot trip_log %}{{ config(strategy='check', check_cols='all', unique_key='id') }}
select * from {{ ref('trips') }}{% endsnapshot %}`,
};
