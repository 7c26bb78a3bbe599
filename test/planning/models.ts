import { compile } from '../project/scratch-project.js';

const FEEDS = "{{ source('keeper', 'feeds') }}";
const ROWS = `select f.id, f.fed_at, f.grams, p.name from ${FEEDS} as f
  left join {{ source('keeper', 'pens') }} as p on p.id = f.pen_id`;
const SUMS = `select pen_id, max(fed_at) as fed_at, sum(grams) as grams from ${FEEDS} group by pen_id`;
const NEWER =
  '{% if is_incremental() %} where f.fed_at > (select max(fed_at) from {{ this }}) {% endif %}';
const UNSTORED =
  '{% if is_incremental() %} where f.id not in (select id from {{ this }}) {% endif %}';
const HEAVY = '{% if is_incremental() %} where f.grams <> 0 {% endif %}';
const DAILY =
  "incremental_strategy='microbatch', event_time='fed_at', begin='2026-05-01', batch_size='day'";
const REPLACING = "incremental_strategy='delete+insert', unique_key='id'";

const MODELS = {
  merge: ["unique_key='id'", ROWS + NEWER],
  timed: ["unique_key='id', event_time='fed_at'", ROWS + NEWER],
  mirror: ["unique_key='id', history='mirror'", ROWS + NEWER],
  protected: ["unique_key='id', full_refresh=false", ROWS + NEWER],
  replacing: [REPLACING, ROWS + NEWER],
  replacing_tested: [REPLACING, ROWS + NEWER],
  sums: ["unique_key='pen_id'", SUMS],
  by_keys: ["incremental_strategy='changed_keys', unique_key='pen_id'", SUMS],
  append: ["incremental_strategy='append'", ROWS + NEWER],
  first_wins: ["unique_key='id'", ROWS + UNSTORED],
  filtered: ["unique_key='id'", ROWS + HEAVY],
  batches: [DAILY, ROWS],
  overwrite: ["incremental_strategy='insert_overwrite'", ROWS],
};

const PROPERTIES = `
sources:
  - name: keeper
    tables:
      - { name: feeds, config: { event_time: fed_at } }
      - { name: pens }
models:
  - name: replacing_tested
    columns: [{ name: id, data_tests: [unique] }]
`;

/** Incremental models of each kind. `feeds` drives them all, and most join `pens`. */
export const compileModels = () =>
  compile({
    'models/keeper.yml': PROPERTIES,
    ...Object.fromEntries(
      Object.entries(MODELS).map(([name, [config, sql]]) => [
        `models/${name}.sql`,
        `{{ config(materialized='incremental', ${config}) }}\n${sql}`,
      ]),
    ),
  });
