import { expect } from 'vitest';
import { modelIn, world } from '../support/world.js';

export const LOANS = "{{ source('desk', 'loans') }}";
export const BRANCHES = "{{ source('desk', 'branches') }}";
export const ref = (name) => `{{ ref('${name}') }}`;

export const incremental = (config, sql) =>
  `{{ config(materialized='incremental', ${config}) }}\n${sql}`;

/** The filter that most dbt models have, and that misses every late row. */
export const newerThanStored = (column = 'lent_at', stored = column) =>
  `{% if is_incremental() %} where ${column} > (select max(${stored}) from {{ this }}) {% endif %}`;

export const merged = (more = '', from = LOANS) =>
  incremental(`unique_key='id', ${more}`, `select * from ${from} ${newerThanStored()}`);

export const daily = (more = '', sql = `select * from ${LOANS}`) =>
  incremental(
    `incremental_strategy='microbatch', event_time='lent_at', begin='2031-05-01', batch_size='day', lookback=0, ${more}`,
    sql,
  );

export const priced = (more = '') =>
  incremental(
    `unique_key='id', ${more}`,
    `select l.id, l.lent_at, l.days * b.fee as due from ${LOANS} l left join ${BRANCHES} b on b.branch = l.branch ${newerThanStored('l.lent_at', 'lent_at')}`,
  );

export const sources = (loans = 'event_time: lent_at, loaded_at_field: filed_at') =>
  `sources: [{ name: desk, tables: [{ name: loans, config: { ${loans} } }, { name: branches }] }]`;

export const modelFiles = (models) =>
  Object.fromEntries(Object.entries(models).map(([name, text]) => [`models/${name}.sql`, text]));

/**
 * Loans 1, 2 and 3, of 2, 9 and 16 May, for 1, 20 and 300 days. It is noon on 20 May, and nothing has
 * run. `settings` is the text of tidemark.yml.
 */
export async function library(models, { settings = '', files = {} } = {}) {
  const it = await world({
    'tidemark.yml': `name: library\n${settings}`,
    'models/sources.yml': sources(),
    ...modelFiles(models),
    ...files,
  });
  await it.sql(`create schema desk;
    create table desk.branches (branch varchar, fee integer);
    insert into desk.branches values ('east', 2), ('west', 3);
    create table desk.loans (id integer, branch varchar, lent_at timestamp, days integer, filed_at timestamp);
    insert into desk.loans values (1, 'east', '2031-05-02 10:00', 1, '2031-05-02 10:01'),
      (2, 'west', '2031-05-09 10:00', 20, '2031-05-09 10:01'), (3, 'east', '2031-05-16 10:00', 300, '2031-05-16 10:01')`);
  let minute = 0;
  const stamp = () => `'2031-05-20 11:${String(++minute).padStart(2, '0')}'`;
  return {
    ...it,
    /** A loan that is filed now, whenever it was made. */
    lend: (id, lentAt, days, branch = 'east') =>
      it.sql(
        `insert into desk.loans values (${id}, '${branch}', '${lentAt}', ${days}, ${stamp()})`,
      ),
    /** An update that renews the load time. */
    amend: (id, set) =>
      it.sql(`update desk.loans set ${set}, filed_at = ${stamp()} where id = ${id}`),
    rows: (table, list = 'id, days') => it.sql(`select ${list} from ${table} order by all`),
    /** A run that must succeed. */
    async build(input = {}) {
      const run = await it.run(input);
      expect(run.models.flatMap(({ errors }) => errors)).toEqual([]);
      expect(run.status).toBe('succeeded');
      return run;
    },
  };
}

/** A model's doubts, each as `level why`. */
export const doubtsIn = (run, name) =>
  modelIn(run, name).doubts.map(({ level, why }) => `${level} ${why}`);
