import { verifyNow } from '../../src/runner/verify/verify-now.js';
import { world } from '../support/world.js';

export const READINGS = "{{ source('grid', 'readings') }}";
export const NO_SHADOWS = { 'tidemark.yml': 'shadow_max_rows: 0' };
const PLAIN = 'id, read_at, kwh, landed_at';

export const microbatch = (from = READINGS, more = '', size = 'day', list = PLAIN) =>
  `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='read_at', begin='2031-04-01', batch_size='${size}', lookback=0${more && `, ${more}`}) }}
select ${list} from ${from}`;

export const monthly = (parent) =>
  `${microbatch(`{{ ref('${parent}') }}`, '', 'month', "date_trunc('month', read_at) as read_at, sum(kwh) as kwh")} group by 1`;

export const model = (config, from = READINGS, list = PLAIN) =>
  `{{ config(${config}) }}\nselect ${list} from ${from}`;

export const incremental = (config, from = READINGS, list = PLAIN) =>
  model(`materialized='incremental', ${config}`, from, list);

export const timeRange = (name, from = 'grid.readings', list = PLAIN, rest = '') =>
  `MODEL (name public.${name}, kind INCREMENTAL_BY_TIME_RANGE (time_column read_at), start '2031-04-01', cron '@daily');
select ${list} from ${from} where read_at between @start_ts and @end_ts ${rest}`;

export const ref = (name) => `{{ ref('${name}') }}`;

/** Meter readings 1, 2 and 3, of 3 April, 18 April and 10 May. It is noon on 20 May, and nothing has run. */
export async function meters(models, { overlap = '0', stamped = true, files = {} } = {}) {
  const stamp = stamped ? `, loaded_at_field: landed_at, loaded_at_overlap: '${overlap}'` : '';
  const it = await world({
    'models/sources.yml': `sources:\n  - name: grid\n    tables:\n      - name: readings\n        config: { event_time: read_at${stamp} }\n      - name: tariffs\n`,
    ...Object.fromEntries(
      Object.entries(models).map(([name, text]) => [`models/${name}.sql`, text]),
    ),
    ...files,
  });
  await it.sql(`create schema grid; create table grid.tariffs as select 2 as price;
    create table grid.readings (id integer, read_at timestamp, kwh integer, landed_at timestamp);
    insert into grid.readings values (1, '2031-04-03 06:00', 1, '2031-04-03 06:10'),
      (2, '2031-04-18 07:00', 20, '2031-04-18 07:10'), (3, '2031-05-10 08:00', 300, '2031-05-20 11:00')`);
  return {
    ...it,
    land: (id, readAt, kwh, landedAt = '2031-05-20 11:30') =>
      it.sql(`insert into grid.readings values (${id}, '${readAt}', ${kwh}, '${landedAt}')`),
    total: async (table) => Number((await it.sql(`select sum(kwh) from ${table}`))[0]),
    /** A run that must succeed. */
    async build(input = {}) {
      const run = await it.run(input);
      const errors = run.models.flatMap(({ name, errors }) =>
        errors.map(({ message }) => `${name}: ${message}`),
      );
      if (run.status !== 'succeeded') throw new Error(errors.join('\n'));
      return run;
    },
    async verify(name, start?, end?) {
      const manifest = await it.compile();
      return verifyNow(
        { manifest, warehouse: it.warehouse, clock: it.clock, say: () => undefined },
        manifest.models.find((other) => other.name === name),
        start && { startMs: Date.parse(start), endMs: Date.parse(end) },
      );
    },
  };
}

export const TODAY = '2031-05-20/2031-05-21';
