import { describe, expect, test } from 'vitest';
import { keys } from '../../src/runner/records/keys.js';
import { modelIn, rangesIn } from '../support/world.js';
import { incremental, meters, microbatch, READINGS, timeRange } from './meters.js';

const MARK = "watermark={'column': 'landed_at'}";
const mirrored = async (it) =>
  (await it.server.store.readLeased(keys.model((await it.compile()).models[0].relation))).value
    .state.watermark;

describe('a watermark', () => {
  test.each([
    "incremental_strategy='append'",
    "unique_key='id'",
    "incremental_strategy='delete+insert', unique_key='id'",
  ])(
    'with %s keeps microseconds, is mirrored, and is reset by a full refresh',
    async (strategy) => {
      const it = await meters({ kept: incremental(`${strategy}, ${MARK}`) });
      await it.land(4, '2031-01-01', 4000, '2031-05-20 11:30:00.000123');
      await it.build();
      await it.land(5, '2031-01-01', 50_000, '2031-05-20 11:30:00.000124');
      expect(modelIn(await it.build(), 'kept').rows).toBe(1);
      expect(modelIn(await it.build(), 'kept').rows).toBe(0);
      expect(await mirrored(it)).toBe('2031-05-20 11:30:00.000124000');

      await it.sql('delete from grid.readings where id > 3');
      await it.build({ fullRefresh: true });
      expect(await mirrored(it)).toBe('2031-05-20 11:00:00.000000000');
      await it.land(6, '2031-01-01', 600_000, '2031-05-20 11:15');
      await it.build();
      expect(await it.total('kept')).toBe(600_321);
    },
  );

  test.each([
    ['', 1],
    [", 'overlap': '1d'", 0],
  ])('on a date is warned of, unless it has an overlap (%s)', async (overlap, count) => {
    const config = `unique_key='id', watermark={'column': 'day'${overlap}}`;
    const it = await meters({ kept: incremental(config, READINGS, 'id, landed_at::date as day') });
    for (const run of [await it.build(), await it.build()])
      expect(modelIn(run, 'kept').warnings).toHaveLength(count);
  });

  test('moves only with its rows', async () => {
    const tests =
      'models:\n  - name: kept\n    columns:\n      - name: kwh\n        tests: [not_null]\n';
    const it = await meters(
      { kept: incremental(`unique_key='id', ${MARK}`) },
      { files: { 'models/kept.yml': tests } },
    );
    await it.build();
    await it.land(4, '2031-01-01', 'null');
    expect((await it.run()).status).toBe('failed');
    await it.sql('update grid.readings set kwh = 4000 where id = 4');
    await it.build();
    expect(await it.total('kept')).toBe(4321);
  });

  test('reads its overlap again, which append refuses', async () => {
    const overlap = "watermark={'column': 'landed_at', 'overlap': '30m'}";
    const it = await meters({
      kept: incremental(`unique_key='id', history='own', ${overlap}`),
      followed: incremental(`unique_key='id', ${overlap}`),
    });
    await it.build();
    await it.land(4, '2031-01-01', 4000, '2031-05-20 10:31');
    await it.land(5, '2031-01-01', 50_000, '2031-05-20 10:29');
    await it.build();
    expect([await it.total('kept'), await it.total('followed')]).toEqual([4321, 54_321]);
    it.write({ 'models/kept.sql': incremental(`incremental_strategy='append', ${overlap}`) });
    await expect(it.compile()).rejects.toThrow(/overlap/);
  });

  test.each([
    { config: "unique_key='id'", stamp: '2077-01-01' },
    { config: "unique_key='id', incremental_strategy='delete+insert'", stamp: '2031-05-20 17:00' },
  ])('with $config is not moved by a stamp of $stamp', async ({ config, stamp }) => {
    const it = await meters({ kept: incremental(`${config}, history='own', ${MARK}`) });
    await it.land(4, '2031-01-01', 4000, stamp);
    await it.build();
    await it.land(5, '2031-01-01', 50_000);
    await it.build();
    expect(await it.total('kept')).toBe(54_321);
  });

  test('that an append has carried into the future is reported', async () => {
    const it = await meters({ kept: incremental(`incremental_strategy='append', ${MARK}`) });
    await it.land(4, '2031-01-01', 4000, '2077-01-01');
    await it.build();
    expect(modelIn(await it.build(), 'kept').warnings).toEqual([
      expect.stringMatching(/2077-01-01.*future/),
    ]);
  });
});

describe('a table built elsewhere', () => {
  test.each([
    { kind: 'microbatch', text: microbatch() },
    { kind: 'time range', text: timeRange('old') },
    { kind: 'appending', text: incremental(`incremental_strategy='append', ${MARK}`) },
    { kind: 'merging', text: incremental(`unique_key='id', ${MARK}`) },
  ])(
    'is taken over as it stands by a $kind model, which then catches late rows',
    async ({ text }) => {
      const it = await meters({ old: text });
      await it.sql(
        'create table old as select * from grid.readings where id < 3; delete from grid.readings where id = 1',
      );
      const [adopted] = (await it.build()).models;
      expect(adopted.reasons).toContain('its table is adopted as it stands');
      expect(adopted.warnings).toEqual([]);
      await it.land(4, '2031-04-07', 4000);
      await it.build();
      expect(await it.sql('select id from old order by id')).toEqual(['1', '2', '3', '4']);
    },
  );

  test('is redone from its newest batch with rows', async () => {
    const it = await meters({ old: microbatch() });
    await it.sql('create table old as select * from grid.readings where id < 3');
    expect(rangesIn(await it.build(), 'old')).toEqual(['2031-04-18/2031-05-21']);
  });
});

test('changed SQL is flagged until it is rebuilt, and layout is no change', async () => {
  const text = microbatch(READINGS, '', 'day', "id, read_at, {{ scaled('kwh') }} as kwh");
  const macro = (op) => ({
    'macros/scaled.sql': `{% macro scaled(x) %}{{ x }} ${op} {{ var('by', 1) }}{% endmacro %}`,
  });
  const it = await meters({ daily: text }, { files: macro('*') });
  const doubts = async (input = {}) =>
    modelIn(await it.build(input), 'daily').doubts.map(({ why, command }) => `${why}: ${command}`);
  const flagged = ['redefined: tidemark run --select daily --full-refresh'];
  await it.build();
  it.write({ 'models/daily.sql': `-- Why.\r\n${text.replaceAll('\n', '\r\n\r\n')} /* So. */\r\n` });
  expect(await doubts()).toEqual([]);
  expect(await doubts({ vars: { by: 2 } })).toEqual(flagged);
  await it.build({ fullRefresh: true });
  it.write(macro('+'));
  expect(await doubts()).toEqual(flagged);
  expect(await doubts()).toEqual(flagged);
  expect(await it.total('daily')).toBe(321);
  await it.build({ fullRefresh: true });
  expect(await doubts()).toEqual([]);
});
