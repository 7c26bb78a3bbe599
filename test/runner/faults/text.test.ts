import { expect, test, vi } from 'vitest';
import { embeddedMetrics } from '../../../src/adapters/aws/cloudwatch.js';
import { progressPrinter } from '../../../src/cli/output/progress.js';
import { quoteName, quoteText } from '../../../src/sql-text/quoting.js';
import { localSystem } from '../../../src/local/system.js';
import { keys } from '../../../src/runner/records/keys.js';
import { useStandIn, warehouseAt } from '../../adapters/snowflake/account.js';
import { world } from '../../support/world.js';

const standIn = useStandIn();

const AWKWARD = `o'k "q" $$ \\' $& :tidemark_rows; -- <b>&amp; é\\`;
const OBJECT_KEYS = ['__proto__', 'constructor', 'toString'];

function printed(write: () => void): string[] {
  let text = '';
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, 'write').mockImplementation((chunk) => Boolean((text += String(chunk)))),
  );
  try {
    write();
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
  return text.trimEnd().split('\n');
}

test('assets and load ids are counted, used and printed as the text that they are', async () => {
  const assets = [AWKWARD, ...OBJECT_KEYS];
  const site = await world({
    'tidemark.yml': JSON.stringify({
      name: 'odd',
      pipelines: { constructor: { select: '*', when: assets } },
    }),
    'models/runs.sql': "{{ config(materialized='incremental') }} select 1 as n",
  });
  for (const id of ['__proto__', `${AWKWARD}\npipeline forged starts\u001b[2J\u0000\ud800`]) {
    const started = [];
    for (const asset of [...assets, ...assets])
      started.push((await site.emit(asset, { id })).length);
    expect(started).toEqual([0, 0, 0, 1, 0, 0, 0, 0]);
  }
  expect(await site.sql('select count(*) from runs')).toEqual(['2']);
  const used = (await site.server.store.read(keys.pipeline('constructor')))?.value.used ?? {};
  expect(Object.entries(used).map(([asset, { version }]) => [asset, version])).toEqual(
    assets.map((asset) => [asset, 2]),
  );

  const updates = site.logged.filter(({ event }) => event === 'update');
  const lines = printed(() => updates.forEach(progressPrinter()));
  expect(lines).toHaveLength(updates.length);
  expect(lines.join()).not.toMatch(/\p{Cc}/u);
});

test.each(['embedded', 'snowflake'])(
  'names, tags and execution names change no SQL: %s',
  async (kind) => {
    const name = 'o\'k "q" $$ :tidemark_rows';
    const column = quoteName(AWKWARD);
    const properties = (own: string, config: object) => ({
      name: own,
      config: {
        materialized: 'incremental',
        quoting: { identifier: true },
        tags: [AWKWARD],
        query_tag: AWKWARD,
        ...config,
      },
      columns: [{ name: column, data_tests: ['not_null'] }],
    });
    const site = await world({
      'tidemark.yml': 'name: odd\nenvironments: { local: { database: analytics, schema: public } }',
      [`models/${name}.sql`]: `select ${quoteText(AWKWARD)} as ${column}`,
      'models/__proto__.sql': `select ${column} {% if is_incremental() %}, 1 as "new ${column.slice(1)} {% endif %} from {{ ref(${JSON.stringify(name)}) }} limit 1`,
      'models/p.yml': JSON.stringify({
        models: [
          properties(name, {}),
          properties('__proto__', { unique_key: [column], on_schema_change: 'append_new_columns' }),
        ],
      }),
    });
    const warehouse = kind === 'snowflake' ? warehouseAt(standIn) : site.warehouse;
    await site.sql('create database if not exists analytics');
    // Each run loses its first record, so it must find its own receipt under these names.
    const lost = new Set<string>();
    const { ports, workflow } = localSystem({ ...(await site.parts()), warehouse }, (own) => ({
      ...own,
      store: {
        ...own.store,
        async record(key, lease, ...rest) {
          if (lost.has(lease.owner)) return own.store.record(key, lease, ...rest);
          lost.add(lease.owner);
          throw new Error('cut off');
        },
      },
    }));
    const ids = ['__proto__', AWKWARD];
    for (const id of ids) {
      await workflow.start(id, JSON.stringify({ select: '*' }));
      await workflow.idle();
      expect(workflow.executions.get(id)).toMatchObject({ status: 'succeeded', error: undefined });
    }
    const session = await ports.warehouse.open({ tag: { kind: 'test' } });
    const rowsOf = async (sql: string) => (await session.query(sql)).rows;
    expect(await rowsOf(`select * from analytics.public.${quoteName(name)}`)).toEqual([
      [AWKWARD],
      [AWKWARD],
    ]);
    expect(await rowsOf('select * from analytics.public."__proto__"')).toEqual([[AWKWARD, '1']]);
    const receipts = await rowsOf('select distinct model, run_id from analytics.tidemark.receipts');
    expect(receipts.sort()).toEqual(
      ['__proto__', name].flatMap((model) => ids.map((id) => [model, id])).sort(),
    );
    await session.close();
  },
);

test('console input that names nothing is refused, whatever its text', async () => {
  const site = await world({ 'tidemark.yml': 'name: odd', 'models/a.sql': 'select 1 as n' });
  const { invoke } = localSystem(await site.parts());
  const inputs = [AWKWARD, ...OBJECT_KEYS].flatMap((text) => [
    { select: text },
    { select: `tag:${text}` },
    { select: `${text}:a` },
    { pipeline: text },
    { retry: text },
    { select: '*', start: text, end: text },
    { select: '*', [text]: true },
  ]);
  for (const input of inputs) {
    const answer = await invoke('conductor', { execution: 'typed', input });
    expect(answer, JSON.stringify(input)).toMatchObject({
      next: 'fail',
      error: 'Tidemark.BadInput',
    });
  }
  expect(site.logged).toEqual([]);
});

test('a pipeline’s name is one dimension on one line of metrics', async () => {
  const pipeline = `${AWKWARD}"}\n{"RunsFailed": 1`;
  const manifest = await (
    await world({ 'tidemark.yml': 'name: odd', 'models/a.sql': 'select 1 as n' })
  ).compile();
  const lines = printed(() => embeddedMetrics(manifest).emit({ RunsFailed: 0 }, pipeline));
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { Pipeline: pipeline, RunsFailed: 0 },
  ]);
});
