import { describe, expect, test } from 'vitest';
import { describeFailure } from '../../../src/runner/runs/summary.js';
import {
  incremental,
  meters,
  microbatch,
  model,
  READINGS,
  ref,
  timeRange,
} from '../../changes/meters.js';

const counts = ({ status, reason, missing, extra, different }) =>
  status === 'differs' ? { missing, extra, different } : (reason ?? status);

describe('verify', () => {
  test('names only the batches that differ, sees a doubled row, and changes nothing', async () => {
    const it = await meters({ daily: microbatch() });
    await it.build();
    expect(counts(await it.verify('daily'))).toBe('same');
    await it.sql(
      'insert into daily select * from daily where id = 1; delete from daily where id = 2',
    );
    const everything = () =>
      it.sql('select (select count(*) from tidemark.receipts), sum(kwh) from daily');
    const before = await everything();
    const verdict = await it.verify('daily');
    expect(verdict.batches).toEqual([
      {
        batch: '2031-04-03',
        missing: 0,
        extra: 1,
        different: 0,
        examples: [{ kind: 'extra', key: '1, 1' }],
      },
      {
        batch: '2031-04-18',
        missing: 1,
        extra: 0,
        different: 0,
        examples: [{ kind: 'missing', key: '2, 20' }],
      },
    ]);
    expect(JSON.stringify(verdict).match(/\d{4}-\d\d-\d\d/g)).toHaveLength(2);
    expect((await it.verify('daily', '2031-04-04', '2031-04-18T01:00Z')).batchCount).toBe(1);
    expect(await everything()).toEqual(before);
  });

  test('compares by key, with a NULL in it too, and takes a key from a unique test', async () => {
    const tests =
      'models:\n  - name: stored\n    columns:\n      - name: id\n        tests: [unique]\n';
    const it = await meters(
      {
        merged: incremental("unique_key=['id', 'read_at']"),
        stored: model("materialized='table'"),
      },
      { files: { 'models/stored.yml': tests } },
    );
    await it.land('null', '2031-04-07', 5);
    await it.build();
    expect(counts(await it.verify('merged'))).toBe('same');
    await it.sql(
      'delete from grid.readings where id = 1; update grid.readings set kwh = null where id is null',
    );
    await it.land(4, '2031-04-07', 4000);
    for (const name of ['merged', 'stored'])
      expect(counts(await it.verify(name))).toEqual({ missing: 1, extra: 1, different: 1 });
    expect((await it.verify('stored')).examples).toEqual([
      { kind: 'different', key: 'NULL' },
      { kind: 'extra', key: '1' },
      { kind: 'missing', key: '4' },
    ]);
  });

  test('leaves out named columns, and allows floats their tolerance', async () => {
    const list = 'mod(id, 1) as kind, kwh::float as load, uuid_string() as token';
    const config = (more) => model(`materialized='table'${more}`, READINGS, list);
    const it = await meters({
      noisy: config(''),
      loose: config(", verify_ignore_columns=['token']"),
      strict: config(", verify_ignore_columns=['token'], verify_tolerance=0"),
      mistyped: config(", verify_ignore_columns=['tokne']"),
    });
    await it.build();
    expect(await it.verify('noisy')).toMatchObject({
      status: 'same',
      notes: ['not compared, since they differ by chance: TOKEN'],
    });
    expect((await it.verify('mistyped')).reason).toMatch(/did you mean "TOKEN"/);
    for (const name of ['loose', 'strict'])
      await it.sql(`update ${name} set load = load * (1 + 1e-11) where load > 1`);
    expect(counts(await it.verify('loose'))).toBe('same');
    expect((await it.verify('strict')).status).toBe('differs');
    await it.sql('insert into loose select * from loose where load = 1');
    expect((await it.verify('loose')).status).toBe('differs');
    await it.sql('delete from loose where load = 1; insert into loose select 0, 1.001, null');
    expect(counts(await it.verify('loose'))).toEqual({ missing: 0, extra: 0, different: 1 });
    await it.sql('update loose set load = null where load < 2');
    expect((await it.verify('loose')).status).toBe('differs');
  });

  test('recomputes each batch as it was built, where sharing a query would change it', async () => {
    const list = 'id, read_at, sum(kwh) over () as kwh';
    const it = await meters({
      daily: microbatch(READINGS, '', 'day', list).replace('2031-04-01', '2031-05-01'),
      ranged: timeRange('ranged', 'grid.readings', list),
    });
    await it.land(4, '2031-05-03', 4000);
    await it.build();
    await it.land(5, '2031-05-10', 50_000, '2031-05-20 11:40');
    await it.build();
    expect(counts(await it.verify('daily'))).toBe('same');
    await it.sql('update grid.readings set kwh = 7 where id = 5');
    expect((await it.verify('daily')).batches.map(({ batch }) => batch)).toEqual(['2031-05-10']);
    // The first build's window still answers for the other days, and the late row has changed its sum.
    await it.sql('delete from grid.readings where id = 5');
    expect((await it.verify('public.ranged')).batches.map(({ batch }) => batch)).toEqual([
      '2031-05-10',
    ]);
  });

  test('judges values as the table stores them, and only columns that a merge updates', async () => {
    const it = await meters({
      kept: incremental(
        "unique_key='id', merge_exclude_columns=['landed_at']",
        READINGS,
        'id, kwh / 7 as kwh, landed_at',
      ),
    });
    await it.sql(
      'create table kept as select id, (kwh / 7)::number(9, 1) as kwh, landed_at from grid.readings',
    );
    await it.sql("update grid.readings set landed_at = '2031-05-20'");
    expect(await it.verify('kept')).toMatchObject({
      status: 'same',
      notes: [expect.stringContaining('LANDED_AT')],
    });
  });

  test.each(["unique_key='id'", "incremental_strategy='append'"])(
    'with %s stops at the watermark',
    async (config) => {
      const it = await meters({
        kept: incremental(`${config}, watermark={'column': 'landed_at'}`),
      });
      await it.build();
      await it.land(4, '2031-04-07', 4000);
      expect(counts(await it.verify('kept'))).toBe('same');
      await it.land(5, '2031-04-07', 50_000, '2031-05-01');
      expect(counts(await it.verify('kept'))).toEqual({ missing: 1, extra: 0, different: 0 });
    },
  );

  test('checks a table that it has not adopted yet', async () => {
    const it = await meters({ daily: microbatch() });
    await it.sql('create table daily as select * from grid.readings where id <> 2');
    expect((await it.verify('daily')).batches.map(({ batch }) => batch)).toEqual(['2031-04-18']);
  });

  test('says what it cannot verify', async () => {
    const snapshot = `{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select * from ${READINGS} {% endsnapshot %}`;
    const it = await meters(
      {
        looping:
          `${microbatch()} {% if is_incremental() %} where id not in (select id from {{ this }}) {% endif %}`.replace(
            '2031-04-01',
            '2031-05-10',
          ),
        unbuilt: microbatch(),
      },
      { files: { 'snapshots/history.sql': snapshot } },
    );
    await it.build({ select: 'looping history' });
    for (const [name, reason] of Object.entries({
      history: /history/,
      looping: /its own table/,
      unbuilt: /not been built/,
    }))
      expect(await it.verify(name)).toMatchObject({
        status: 'unverified',
        reason: expect.stringMatching(reason),
      });
  });
});

describe('the columns that differ', () => {
  const kwh = (key, stored, recomputed) => ({
    name: 'KWH',
    rows: 1,
    samples: [{ key, stored, recomputed }],
  });

  test('are named by key, by the groups of a batch, and for keyless rows', async () => {
    const it = await meters({
      keyed: incremental("unique_key='id'"),
      grouped: `${microbatch(READINGS, '', 'day', 'id, read_at, sum(kwh) as kwh')} group by 1, 2`,
      bag: model("materialized='table'"),
    });
    await it.build();
    await it.sql('update grid.readings set kwh = null where id = 2');
    expect((await it.verify('keyed')).columns).toEqual([kwh('2', '20', null)]);
    expect(await it.verify('grouped')).toMatchObject({
      batches: [{ batch: '2031-04-18', different: 1 }],
      columns: [kwh(expect.stringMatching(/^2, 2031-04-18/), '20', null)],
    });
    expect((await it.verify('bag')).columns).toEqual([kwh(null, '20', null)]);
    await it.sql('delete from grid.readings where id = 2');
    await it.land(4, '2031-04-07', 4000);
    for (const name of ['keyed', 'bag']) expect((await it.verify(name)).columns).toEqual([]);
  });

  test('keep text as text, stay few and short, and leave out floats that are close', async () => {
    const list = `id, 'plain'::varchar as "it's", kwh::float as near, kwh::float as far`;
    const it = await meters({ keyed: incremental("unique_key='id'", READINGS, list) });
    await it.land(4, '2031-04-07', 4000);
    await it.build();
    await it.sql(`update keyed set near = near * (1 + 1e-11), far = iff(id = 2, 2.5, far),
      "it's" = iff(id = 1, 'a "b"' || chr(10) || 'batch 0 9 9 9', repeat('x', 500))`);
    const verdict = await it.verify('keyed');
    expect(counts(verdict)).toEqual({ missing: 0, extra: 0, different: 4 });
    expect(verdict.columns).toMatchObject([
      {
        name: "it's",
        rows: 4,
        samples: ['a "b"\nbatch 0 9 9 9', `${'x'.repeat(80)}...`, `${'x'.repeat(80)}...`].map(
          (stored) => ({ stored, recomputed: 'plain' }),
        ),
      },
      { name: 'FAR', rows: 1, samples: [{ key: '2', stored: '2.5' }] },
    ]);
  });

  test('reach an alert by name, without a value', async () => {
    const it = await meters({ bag: model("materialized='table'") });
    await it.build();
    await it.sql('update grid.readings set kwh = 987654 where id = 2');
    const alert = describeFailure(await it.run({ select: 'bag', verify: true }), 'prod');
    expect(alert).toContain('1 missing, 1 extra; columns that differ: KWH');
    expect(alert).not.toContain('987654');
  });

  test('do not include one that reads the clock', async () => {
    const list = 'id, kwh, current_timestamp as built_at';
    const it = await meters({
      stamped: incremental("unique_key='id'", READINGS, list),
      logged: incremental("unique_key=['id', 'built_at']", READINGS, list),
    });
    await it.build();
    await it.sql("update stamped set built_at = '2020-01-01'");
    expect(await it.verify('stamped')).toMatchObject({
      status: 'same',
      notes: ['not compared, since they read the clock: BUILT_AT'],
    });
    expect((await it.verify('logged')).reason).toMatch(/unique_key reads the clock/);
  });
});

describe("a hook that writes the model's table", () => {
  const hooked = (sql, key = "unique_key='id', ") => incremental(`${key}post_hook="${sql}"`);

  test('excuses the rows that it deletes and no others, also through a repair', async () => {
    const it = await meters({
      keyed: hooked('delete from {{ this }} as t where t.kwh = 20 -- a test meter'),
      bag: hooked('delete from {{ this }} where kwh = 20', ''),
    });
    await it.build();
    for (const name of ['keyed', 'bag']) {
      expect(counts(await it.verify(name))).toBe('same');
      await it.sql(`delete from ${name} where id = 1`);
      expect(counts(await it.verify(name))).toEqual({ missing: 1, extra: 0, different: 0 });
      await it.build({ select: name, repair: true });
      expect([await it.total(name), counts(await it.verify(name))]).toEqual([301, 'same']);
    }
  });

  test('still shows extra and wrong rows when nothing can tell which it deletes', async () => {
    const it = await meters({
      keyed: hooked('delete from {{ this }} where id in (select price from grid.tariffs)'),
    });
    await it.build();
    expect(await it.verify('keyed')).toMatchObject({
      status: 'same',
      notes: [expect.stringContaining('missing rows are not looked for')],
    });
    await it.sql('update keyed set kwh = 5 where id = 1; delete from grid.readings where id = 3');
    expect(counts(await it.verify('keyed'))).toEqual({ missing: 0, extra: 1, different: 1 });
  });

  test('costs the columns that it updates, or the verdict if it adds rows', async () => {
    const it = await meters({
      updated: hooked(
        'update {{ this }} set kwh = iff(id = 1, 0, kwh), landed_at = null where id = 1',
      ),
      rekeyed: hooked('update {{ this }} set id = -id'),
      padded: hooked('insert into {{ this }} (id) values (-1)'),
    });
    await it.build();
    expect(await it.verify('updated')).toMatchObject({
      status: 'same',
      notes: ['not compared, since a hook updates them: KWH, LANDED_AT'],
    });
    expect((await it.verify('rekeyed')).reason).toMatch(/updates its key/);
    expect((await it.verify('padded')).reason).toMatch(/hook inserts/);
  });
});

test('a repair of a range refuses a model with no event time, unless that only follows', async () => {
  const it = await meters({
    daily: microbatch(),
    below: incremental("unique_key='id'", ref('daily')),
    beside: incremental("unique_key='id'"),
  });
  await it.build();
  await it.sql(
    'delete from grid.readings where id in (1, 2); insert into below (id, kwh) values (9, 4000)',
  );
  const range = { repair: true, start: '2031-04-18', end: '2031-04-19' };
  await expect(it.run({ select: 'daily beside', ...range })).rejects.toThrow(
    /beside has no event_time/,
  );
  expect([await it.total('daily'), await it.total('beside')]).toEqual([321, 321]);
  const run = await it.build({ select: 'daily below', ...range });
  expect(run.warnings).toEqual([expect.stringMatching(/^below has no event_time/)]);
  expect(await it.total('daily')).toBe(301);
  expect(await it.total('below')).toBeGreaterThan(4000);
});
