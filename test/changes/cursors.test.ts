import { describe, expect, test } from 'vitest';
import { modelIn, rangesIn, world } from '../support/world.js';
import {
  incremental,
  meters,
  microbatch,
  model,
  monthly,
  NO_SHADOWS,
  READINGS,
  ref,
  timeRange,
  TODAY,
} from './meters.js';

const APRIL_7 = '2031-04-07/2031-04-08';
const ASSET = 'snowflake://dev/grid/readings';

/** With no source small enough for a shadow. */
const unshadowed = (models, { files = {}, ...options } = {}) =>
  meters(models, { ...options, files: { ...NO_SHADOWS, ...files } });

describe('a load-time cursor', () => {
  test('names its setting when the warehouse refuses its scan', async () => {
    const it = await unshadowed({ daily: microbatch(READINGS, '', 'day', 'id, read_at') });
    await it.sql('alter table grid.readings drop column landed_at');
    expect(modelIn(await it.run(), 'daily').errors[0].message).toMatch(
      /grid\.readings \(loaded_at_field landed_at\): .*LANDED_AT/,
    );
  });

  test('reads the seed that stands in for its source', async () => {
    const seed = 'read_at,landed_at\n2031-05-02 10:00,2031-05-02 11:00\n';
    const it = await world({
      ...NO_SHADOWS,
      'seeds/readings.csv': seed,
      'models/s.yml':
        'sources: [{ name: grid, tables: [{ name: readings, config: { event_time: read_at, loaded_at_field: landed_at } }] }]',
      'models/daily.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='read_at', batch_size='day', begin='2031-05-01') }}
        select read_at from {{ source('grid', 'readings') }}`,
    });
    await it.run();
    it.write({ 'seeds/readings.csv': `${seed}2031-05-03 10:00,2031-05-20 11:00\n` });
    expect((await it.run()).status).toBe('succeeded');
    expect(await it.sql('select count(*) from daily')).toEqual(['2']);
  });

  test('redoes the batch of a late row once, in both model styles', async () => {
    const it = await unshadowed(
      { daily: microbatch(), ranged: timeRange('ranged') },
      { overlap: '6h' },
    );
    await it.build();
    await it.land(4, '2031-04-07 23:59:59.999', 4000);
    const run = await it.build();
    expect(rangesIn(run, 'daily')).toEqual([APRIL_7, TODAY]);
    expect(rangesIn(run, 'public.ranged')).toEqual([APRIL_7]);
    expect([await it.total('daily'), await it.total('ranged')]).toEqual([4321, 4321]);
    const again = await it.build();
    expect([rangesIn(again, 'daily'), rangesIn(again, 'public.ranged')]).toEqual([[TODAY], []]);
  });

  test.each([
    { when: 'equals the newest', overlap: '0', stamp: '2031-05-20 11:00', total: 4321 },
    {
      when: 'is a microsecond newer',
      overlap: '0',
      stamp: '2031-05-20 11:00:00.000001',
      total: 4321,
    },
    { when: 'is inside the overlap', overlap: '1h', stamp: '2031-05-20 10:00', total: 4321 },
    { when: 'is behind the overlap', overlap: '1h', stamp: '2031-05-20 09:59', total: 321 },
  ])('with a stamp that $when', async ({ overlap, stamp, total }) => {
    const it = await unshadowed({ daily: microbatch() }, { overlap });
    await it.build();
    await it.land(4, '2031-04-07 01:00', 4000, stamp);
    expect(rangesIn(await it.build(), 'daily')).toEqual(total === 321 ? [TODAY] : [APRIL_7, TODAY]);
    expect(await it.total('daily')).toBe(total);
    expect(rangesIn(await it.build(), 'daily')).toEqual([TODAY]);
  });

  test('is not led past later loads by a stamp from the future', async () => {
    const it = await unshadowed({ daily: microbatch() });
    await it.land(4, '2031-04-05 01:00', 4000, '2077-01-01');
    await it.build();
    await it.land(5, '2031-04-07 01:00', 50_000);
    expect(rangesIn(await it.build(), 'daily')).toEqual([APRIL_7, TODAY]);
    expect(rangesIn(await it.build(), 'daily')).toEqual([TODAY]);
  });

  test('keeps what it found while that batch fails', async () => {
    const it = await unshadowed({
      daily: microbatch(READINGS, '', 'day', 'id, read_at, kwh, 1 / kwh as inverse'),
    });
    await it.build();
    await it.land(4, '2031-04-07 01:00', 0);
    expect(rangesIn(await it.run(), 'daily', 'failed')).toEqual([APRIL_7]);
    await it.sql('update grid.readings set kwh = 4000 where id = 4');
    expect(rangesIn(await it.build(), 'daily')).toEqual([APRIL_7, TODAY]);
  });

  test('finds a late row of the second input of a join', async () => {
    const sources = `sources:\n  - name: extra\n    schema: grid\n    tables:\n      - name: fixes\n        config: { event_time: read_at, loaded_at_field: fixed_at }\n`;
    const joined = `${READINGS} r left join {{ source('extra', 'fixes') }} f on f.id = r.id`;
    const it = await unshadowed(
      {
        daily: microbatch(joined, '', 'day', 'r.id, r.read_at, r.kwh + coalesce(f.kwh, 0) as kwh'),
      },
      { files: { 'models/extra.yml': sources } },
    );
    await it.sql(
      'create table grid.fixes (id integer, read_at timestamp, kwh integer, fixed_at timestamp)',
    );
    await it.build();
    await it.sql("insert into grid.fixes values (1, '2031-04-03 06:00', 7000, '2031-05-20 11:45')");
    expect(rangesIn(await it.build(), 'daily')).toEqual(['2031-04-03/2031-04-04', TODAY]);
    expect(await it.total('daily')).toBe(7321);
  });

  test('follows a view that gives late rows the event time of their parents', async () => {
    const it = await unshadowed({
      dated: model(
        "event_time='read_at', loaded_at_field='landed_at'",
        `${READINGS} r join {{ source('grid', 'tariffs') }} t on t.id = r.id`,
        'r.id, r.read_at, t.price as kwh, greatest(r.landed_at, t.landed_at) as landed_at',
      ),
      daily: microbatch(ref('dated')),
    });
    await it.sql(
      "create or replace table grid.tariffs as select 3 as id, 2 as price, '2031-05-20'::timestamp as landed_at",
    );
    await it.build();
    await it.sql("insert into grid.tariffs values (1, 5, '2031-05-20 11:30')");
    expect(rangesIn(await it.build(), 'daily')).toEqual(['2031-04-03/2031-04-04', TODAY]);
    expect(await it.total('daily')).toBe(7);
  });

  test("survives a change to the project's finest batch size", async () => {
    const it = await unshadowed({
      stored: model("materialized='table', event_time='read_at'"),
      daily: microbatch(ref('stored')),
    });
    await it.build();
    it.write({ 'models/hourly.sql': microbatch(READINGS, '', 'hour') });
    await it.land(4, '2031-04-07 01:00', 4000);
    await it.build({ select: '+daily' });
    expect(await it.total('daily')).toBe(4321);
  });
});

describe('staleness', () => {
  test('flows through views, ephemerals and tables, and across batch sizes', async () => {
    const timed = (kind, parent) => model(`materialized='${kind}', event_time='read_at'`, parent);
    const it = await meters({
      seen: timed('view', READINGS),
      inlined: timed('ephemeral', ref('seen')),
      stored: timed('table', ref('inlined')),
      hourly: microbatch(ref('stored'), '', 'hour'),
      daily: microbatch(ref('hourly')),
      ranged: timeRange('ranged', 'public.daily'),
      months: monthly('ranged'),
      days_again: microbatch(ref('months'), '', 'day', 'read_at, kwh'),
    });
    await it.build();
    await it.land(4, '2031-04-07 05:30', 4000);
    const run = await it.build();
    expect(rangesIn(run, 'hourly')[0]).toBe('2031-04-07T05:00:00Z/2031-04-07T06:00:00Z');
    expect(rangesIn(run, 'daily')).toEqual([APRIL_7, TODAY]);
    expect(rangesIn(run, 'public.ranged')).toEqual([APRIL_7]);
    expect(await it.total('days_again')).toBe(4321);
  });

  test('waits, stored, for a child that was left out of several runs', async () => {
    const it = await meters({ first: microbatch(), second: microbatch(ref('first')) });
    await it.build();
    await it.land(4, '2031-04-07 01:00', 4000);
    await it.build({ select: 'first' });
    await it.land(5, '2031-04-09 01:00', 50_000, '2031-05-20 11:40');
    await it.build({ select: 'first' });
    const run = await it.build({ select: 'second' });
    expect(rangesIn(run, 'second')).toEqual([APRIL_7, '2031-04-09/2031-04-10', TODAY]);
    expect(await it.total('second')).toBe(54_321);
  });

  test('follows a merged row to both the day that it left and the day that it joined', async () => {
    const it = await meters({
      merged: incremental(
        "unique_key='id', event_time='read_at', watermark={'column': 'landed_at'}",
      ),
      daily: microbatch(ref('merged')),
    });
    await it.build();
    await it.sql(
      "update grid.readings set read_at = '2031-04-07', landed_at = '2031-05-20 11:30' where id = 1",
    );
    expect(rangesIn(await it.build(), 'daily')).toEqual(['2031-04-03/2031-04-04', APRIL_7, TODAY]);
    expect(await it.total('daily')).toBe(321);
  });

  test("is marked by an event's range, for a source with no load time", async () => {
    const it = await meters(
      {
        seen: model("materialized='view', event_time='read_at'"),
        daily: microbatch(ref('seen')),
        months: monthly('daily'),
      },
      {
        stamped: false,
        files: { 'tidemark.yml': `pipelines:\n  all: { select: '*', when: ${ASSET} }\n` },
      },
    );
    await it.build();
    await it.sql('delete from grid.readings where id = 2');
    const range = {
      startMs: Date.parse('2031-04-18T07:00Z'),
      endMs: Date.parse('2031-04-18T08:00Z'),
    };
    const [run] = await it.emit(ASSET, { range });
    expect(rangesIn(run, 'daily')).toEqual(['2031-04-18/2031-04-19', TODAY]);
    expect(await it.total('months')).toBe(301);
    expect(rangesIn((await it.emit(ASSET))[0], 'daily')).toEqual([TODAY]);
  });
});

describe('a backfill', () => {
  const newer = '{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}';
  const family = {
    daily: microbatch(),
    ranged: timeRange('ranged', 'public.daily'),
    stored: model("materialized='table'", ref('daily')),
    timed: incremental("unique_key='id', event_time='read_at'", ref('daily')) + newer,
    timeless: incremental("unique_key='id'", ref('daily')) + newer,
  };
  const range = { select: 'daily', start: '2031-04-18', end: '2031-04-19' };

  test('reaches every child, with an event time or without', async () => {
    const it = await meters(family);
    await it.build();
    await it.sql('update grid.readings set kwh = kwh * 2');
    const run = await it.build(range);
    for (const name of Object.keys(family)) expect(await it.total(name)).toBe(341);
    expect(run.warnings).toEqual([]);
  });

  test('without its children leaves them to catch up', async () => {
    const it = await meters(family);
    await it.build();
    await it.sql('update grid.readings set kwh = kwh * 2');
    await it.build({ ...range, downstream: false });
    expect(await it.total('ranged')).toBe(321);
    await it.build({ select: 'ranged timed' });
    expect([await it.total('ranged'), await it.total('timed')]).toEqual([341, 341]);
  });
});
