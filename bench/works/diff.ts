import { atMost, type Bench, count, type Work } from '../bench.js';
import { execute } from '../process.js';
import { duckdb } from '../tools/duckdb.js';
import { tidemarkProject } from '../tools/projects.js';
import { byTurns } from '../turns.js';

const VALUES = ['customer', 'status', 'amount', 'quantity', 'placed_at'];
const DIFFERS = VALUES.map((name) => `a.${name} is distinct from b.${name}`).join(' or ');
/** The least that says how many rows differ. */
const BARE_JOIN = `select count(*), count_if(${DIFFERS}) from public.orders a full join pr.orders b on a.id = b.id`;

const FILES = {
  'models/sources.yml': 'sources: [{ name: raw, tables: [{ name: orders }] }]\n',
  'models/orders.sql': `{{ config(materialized='incremental', unique_key='id', history='own') }}\nselect * from {{ source('raw', 'orders') }}\n`,
};

/** In DuckDB's SQL. The branch lacks one row in 1,000, has as many others, and another amount in one of 100. */
const fillSql = (table: string, rows: number, isBranch: boolean): string => `
  insert into ${table}
  select range + (${String(isBranch)} and range % 1000 = 1)::int * ${rows}, range % 99991, 'status ' || range % 7,
    (range % 50000 + (${String(isBranch)} and range % 100 = 0)::int) * 0.01, range % 9, timestamp '2025-01-01' + to_seconds(range)
  from range(${rows})`;

async function compareRows(bench: Bench, rows: number) {
  const { command, table } = tidemarkProject(bench, FILES, `rows-${rows}`);
  const columns =
    'id integer, customer integer, status varchar, amount number(12, 2), quantity integer, placed_at timestamp_ntz';
  const create = (schema: string) =>
    `create schema if not exists ${schema}; create table ${schema}.orders (${columns});`;
  await execute(command('sql', create('public') + create('pr')));
  for (const schema of ['public', 'pr']) {
    const { file, name } = table('orders', schema);
    await duckdb(file, fillSql(name, rows, schema === 'pr'));
  }
  const diff = command('diff', '--schema', 'pr', '--against', 'local', '--json');
  const { models } = JSON.parse(await execute(diff)) as { models: { rows: object }[] };
  const expected = {
    before: rows,
    after: rows,
    added: rows / 1000,
    removed: rows / 1000,
    changed: rows / 100,
  };
  if (JSON.stringify(models[0]?.rows) !== JSON.stringify(expected))
    throw new Error(`diff counted ${JSON.stringify(models[0]?.rows)}`);
  return byTurns(bench.rounds, {
    diff: { label: `diff, ${count(rows)} rows`, command: diff },
    join: {
      label: `one join through sql, ${count(rows)} rows`,
      command: command('sql', BARE_JOIN),
    },
  });
}

export const diff: Work = async (bench) => {
  const rows = bench.small ? 1_000_000 : 10_000_000;
  const [few, many] = [await compareRows(bench, 1000), await compareRows(bench, rows)];
  const extra = (side: 'diff' | 'join', field: 'cpuSeconds' | 'peakMb') =>
    many[side][field] - few[side][field];
  return {
    title: `Diff: two tables of ${count(rows)} rows and 6 columns, of which 1% differ`,
    timings: [...Object.values(many), ...Object.values(few)],
    targets: [
      atMost(
        "the CPU time of one join, less each one's over 1,000 rows",
        extra('diff', 'cpuSeconds') / extra('join', 'cpuSeconds'),
        3,
      ),
      atMost(
        'the memory of one join, likewise',
        extra('diff', 'peakMb') / extra('join', 'peakMb'),
        1.5,
      ),
    ],
    notes: [
      'The counts were checked. The embedded warehouse does the join, so its memory is in both figures.',
    ],
  };
};
