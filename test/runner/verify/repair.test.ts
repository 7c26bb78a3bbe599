import { describe, expect, test } from 'vitest';
import { localSystem } from '../../../src/local/system.js';
import { parseRequest } from '../../../src/runner/records/run-request.js';
import { modelIn, rangesIn } from '../../support/world.js';
import {
  incremental,
  meters,
  microbatch,
  model,
  monthly,
  READINGS,
  ref,
} from '../../changes/meters.js';

const NEWER = ' {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}';
const rowsOf = (it, table) => it.sql(`select id, read_at, kwh from ${table} order by 1, 2, 3`);

describe('a repair', () => {
  test('redoes the batches that differ, then what depends on them', async () => {
    const it = await meters({
      daily: microbatch(),
      seen: model("materialized='view', event_time='read_at'", ref('daily')),
      months: monthly('seen'),
      stored: model("materialized='table'", ref('daily')),
      timed: incremental("unique_key='id', event_time='read_at'", ref('daily')) + NEWER,
      timeless: incremental("unique_key='id'", ref('daily')) + NEWER,
    });
    await it.build();
    await it.sql('delete from grid.readings where id = 2');
    const run = await it.build({ select: 'daily', repair: true });
    expect(rangesIn(run, 'daily')).toEqual(['2031-04-18/2031-04-19']);
    expect(rangesIn(run, 'months')).toEqual(['2031-04-01/2031-05-01']);
    for (const name of ['daily', 'months', 'stored', 'timed', 'timeless'])
      expect(await it.total(name)).toBe(301);
    const rest = await it.build({ repair: true });
    expect(rest.models.filter(({ status }) => status !== 'unchanged')).toEqual([]);
  });

  test.each([
    { config: "unique_key='id'" },
    { config: "unique_key='id', version_column='kwh', merge_update_columns=['read_at']" },
    { config: "unique_key='id', incremental_strategy='delete+insert', event_time='read_at'" },
    { config: "incremental_strategy='append'" },
  ])('with $config writes only the keys that differ', async ({ config }) => {
    const it = await meters({ kept: incremental(config) + NEWER });
    await it.land(4, '2031-04-07', 4000);
    await it.build();
    await it.sql(`delete from grid.readings where id = 1; update grid.readings set kwh = 2 where id = 2;
      insert into kept select * from kept where id = 3`);
    await it.land('null', '2031-04-09', 9);
    expect(modelIn(await it.build({ repair: true }), 'kept').rows).toBe(3);
    expect(await rowsOf(it, 'kept')).toEqual(await rowsOf(it, 'grid.readings'));
  });

  test('leaves rows past a watermark to the next run, and rows outside its range alone', async () => {
    const it = await meters({
      kept: incremental(
        "incremental_strategy='append', event_time='read_at', watermark={'column': 'landed_at'}",
      ),
    });
    await it.build();
    await it.land(4, '2031-04-07', 4000);
    await it.sql('delete from kept where id in (1, 2)');
    await it.build({ repair: true, start: '2031-04-01', end: '2031-04-10' });
    expect(await it.total('kept')).toBe(301);
    // The source had moved under the repair, so the next run compares all, and adds each missing row once.
    await it.build();
    expect(await it.total('kept')).toBe(4321);
  });

  test('of a dimension compares the batches that read it', async () => {
    const priced = `${READINGS} left join ${ref('prices')} on id = 2`;
    const it = await meters({
      prices: model("materialized='table'", "{{ source('grid', 'tariffs') }}", 'price'),
      daily: microbatch(priced, '', 'month', 'id, read_at, kwh * coalesce(price, 1) as kwh'),
    });
    await it.build();
    await it.sql('update grid.tariffs set price = 3');
    expect(rangesIn(await it.build({ select: 'prices', repair: true }), 'daily')).toEqual([
      '2031-04-01/2031-05-01',
    ]);
    expect(await it.total('daily')).toBe(361);
  });

  test('replays a model that merges its batches by key', async () => {
    const it = await meters({
      latest: `MODEL (name public.latest, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id), start '2031-04-01', cron '@daily');
        select id, read_at, kwh from grid.readings where read_at between @start_ts and @end_ts`,
    });
    await it.build();
    await it.land(1, '2031-05-20 10:00', 7);
    it.at('2031-05-21T12:00Z');
    await it.build();
    expect((await it.verify('public.latest')).status).toBe('same');
    await it.sql('update latest set kwh = 0 where id = 1; delete from grid.readings where id = 2');
    await it.build({ repair: true });
    expect(await it.total('latest')).toBe(307);
  });

  test('publishes nothing that fails a test, and a retry carries on to the children', async () => {
    const tests =
      'models:\n  - name: daily\n    columns:\n      - name: kwh\n        tests: [not_null]\n';
    const it = await meters(
      { daily: microbatch(), months: monthly('daily') },
      { files: { 'models/daily.yml': tests } },
    );
    await it.build();
    await it.sql(
      'update grid.readings set kwh = null where id = 2; delete from grid.readings where id = 1',
    );
    const failed = await it.run({ select: 'daily', repair: true });
    expect([failed.status, await it.total('daily')]).toEqual(['failed', 320]);
    await it.sql('update grid.readings set kwh = 20 where id = 2');
    await it.build({ retry: failed.id });
    expect(await it.total('months')).toBe(320);
  });

  test.each([{ fullRefresh: true, select: 'm' }, { pipeline: 'p' }, { select: 'm', dryRun: true }])(
    'is refused with %j',
    (input) =>
      expect(() => parseRequest({ ...input, repair: true })).toThrow(/repair needs select/),
  );
});

describe('a pipeline that verifies', () => {
  async function audited(verify, disturbed = (session) => session) {
    const uncombinable = microbatch(READINGS, '', 'day', 'id, read_at, sum(kwh) over () as kwh');
    const it = await meters(
      { daily: uncombinable, months: monthly('daily') },
      {
        files: {
          'tidemark.yml': `pipelines:\n  audit: { select: '*', cron: '@daily', verify: ${verify} }\n`,
        },
      },
    );
    await it.build();
    const [sent, emitted, steps] = [[], [], []];
    const system = localSystem(
      {
        ...(await it.parts()),
        warehouse: {
          capabilities: it.warehouse.capabilities,
          open: async (options) => disturbed(await it.warehouse.open(options)),
        },
        pace: { workMs: 0, pollMs: 2000 },
        notifier: { send: async (message) => void sent.push(message) },
        metrics: {
          emit: (values, pipeline) =>
            void (pipeline === 'audit' && 'RunsFailed' in values && emitted.push(values)),
        },
      },
      (ports, handler) => (steps.push(handler), ports),
    );
    const sweep = async () => {
      await system.invoke('sweeper', { chore: 'sweep' });
      await system.workflow.idle();
    };
    return { ...it, sent, emitted, steps, sweep };
  }

  test('builds nothing, goes on past a model that differs, and raises the alarm', async () => {
    const it = await audited('true');
    await it.sql('update daily set kwh = 0 where id = 2');
    const receipts = await it.sql('select count(*) from tidemark.receipts');
    await it.sweep();
    expect(await it.sql('select count(*) from tidemark.receipts')).toEqual(receipts);
    // The next run of months follows the edit of its parent, so that is no drift.
    expect(it.emitted).toMatchObject([
      { ModelsDrifted: 1, ModelsFailed: 0, RunsFailed: 0, RowsWritten: 0 },
    ]);
    expect(it.sent).toMatchObject([
      {
        subject: expect.stringContaining('audit found drift'),
        text: expect.stringMatching(/2031-04-18[^]*--select daily --repair/),
      },
    ]);
    expect(it.steps.filter((handler) => handler === 'worker').length).toBeGreaterThan(4);
  });

  test('polls a query from later steps, and sends a lost one again', async () => {
    const answers = [undefined, { status: 'unknown' }];
    const it = await audited('{ last: 11d }', (session) => ({
      ...session,
      outcome: async (...asked) =>
        answers.length > 0 ? answers.shift() : session.outcome(...asked),
    }));
    await it.sql('delete from daily where id = 3');
    await it.sweep();
    expect(answers).toEqual([]);
    expect(it.emitted).toMatchObject([{ ModelsDrifted: 1, ModelsFailed: 0 }]);
    expect(it.sent[0].text).toContain(
      '--repair --start 2031-05-09T12:00:00Z --end 2031-05-20T12:00:00Z',
    );
  });

  test('is silent about old batches, and about those that the next run redoes', async () => {
    const it = await audited('{ last: 15d }');
    await it.sql('delete from grid.readings where id = 1');
    await it.land(4, '2031-05-12', 4000);
    await it.sweep();
    expect(it.emitted).toMatchObject([{ ModelsDrifted: 0, RunsSucceeded: 1 }]);
    expect(it.sent).toEqual([]);
  });
});
