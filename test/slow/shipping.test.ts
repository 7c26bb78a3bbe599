import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { WORKFLOW } from '../../src/cli/commands/init/workflow.js';
import { runProgram } from '../../src/cli/program.js';
import { KEYS, useStandIn } from '../adapters/snowflake/account.js';
import { captured } from '../cli/bikes.js';
import { projectFolder, writeFiles } from '../support/folders.js';
import { shellLines } from '../support/manual.js';

const standIn = useStandIn();
const PAGE = readFileSync('docs/shipping.md', 'utf8');
const NEWER =
  '{% if is_incremental() %} where placed > (select max(placed) from {{ this }}) {% endif %}';
const merged = (list, parent) =>
  `{{ config(materialized='incremental', unique_key='id') }} select id, placed, ${list} from {{ ref('${parent}') }} ${NEWER}`;
const staged = (fee) => `select *, amount - ${fee} as net from {{ source('raw', 'orders') }}`;

function shop() {
  const account = (database, schema) =>
    `{ snowflake: { account: shop, user: T, role: R, warehouse: W, database: ${database}, schema: ${schema}, access_url: '${standIn.url}', private_key_path: key.p8 } }`;
  return projectFolder({
    'key.p8': KEYS.privateKey,
    'tidemark.yml': `history: keep\nenvironments:\n  prod: ${account('ANALYTICS', 'MARTS')}\n  ci: ${account('ANALYTICS_CI', 'CI')}`,
    'models/sources.yml':
      'sources: [{ name: raw, database: ANALYTICS, tables: [{ name: orders }] }]',
    'models/stg_orders.sql': staged('fee'),
    'models/orders.sql': merged('net', 'stg_orders'),
    'models/order_counts.sql': merged('items', 'stg_orders'),
    'models/payouts.sql': merged('net * 2 as due', 'orders'),
    'models/legacy.sql': 'select 1 as one',
  });
}

const rows = async (sql) => (await standIn.sql(sql)).map(String);
const factsOf = (pattern) =>
  [...standIn.tables].filter(([name]) => pattern.test(name)).map(([, facts]) => facts);

test(
  "the manual's commands take a change from a branch to production, and back",
  { timeout: 240_000 },
  async () => {
    const directory = shop();
    const tidemark = async (line, exitCode = 0) => {
      const words = [...line.replace(/^tidemark /, '').split(' '), '--project', directory];
      const { code, stdout, stderr } = await captured(() => runProgram(words));
      expect(code, `${line}\n${stdout}${stderr}`).toBe(exitCode);
      return stdout;
    };
    const lines = shellLines(PAGE);
    const next = (run = '') => tidemark(lines.shift().replace('RUN', run));
    const shown = [...PAGE.matchAll(/```text\n(.*?)```/gs)].map(([, text]) => text);
    const squeezed = (text) => text.replace(/ +/g, ' ');

    await standIn.sql(`create database analytics_ci; create schema raw;
    create table raw.orders (id int, placed date, amount int, fee int, items int);
    insert into raw.orders values (1, '2031-05-01', 100, 5, 1), (2, '2031-05-02', 200, 10, 9), (3, '2031-05-03', 300, 0, 1)`);
    await tidemark('run --env prod');
    await standIn.sql(
      'alter table marts.orders alter column net set masking policy hidden; grant select on marts.orders to role analyst',
    );
    writeFiles(directory, {
      'models/stg_orders.sql': staged('2 * fee'),
      'models/order_counts.sql': merged('items, items > 5 as is_large', 'stg_orders'),
    });

    expect(squeezed(await next())).toContain(squeezed(shown[0]));
    standIn.statements.length = 0;
    await next();
    expect(await rows('select net from analytics_ci.pr_42.orders order by id')).toEqual([
      '95',
      '190',
      '300',
    ]);
    await next();
    expect(await next()).toContain(shown[1]);
    await next();
    expect(
      await rows(
        "select table_name from analytics_ci.information_schema.tables where table_name <> 'RECEIPTS'",
      ),
    ).toEqual([]);
    const WRITES = /\b(into|update|delete from|table( if (not )?exists)?|view) "ANALYTICS"\./i;
    expect(standIn.statements.length).toBeGreaterThan(20);
    expect(standIn.statements.map(({ sql }) => WRITES.exec(sql)?.[0] ?? []).flat()).toEqual([]);

    // The source forgets an order, which the rebuild then loses.
    await standIn.sql('delete from raw.orders where id = 1');
    await next();
    expect(await rows('select id, due from marts.payouts order by 1')).toEqual(['2,360', '3,600']);
    expect(
      await rows('select id, is_large from marts.order_counts where id > 1 order by 1'),
    ).toEqual(['2,true', '3,false']);
    const [point] = factsOf(/SIDE_ORDERS_.*_UNDO\W*$/);
    expect([point.protections.size, point.grants.size]).toEqual([1, 0]);

    await next(/^run-\w+/m.exec(await next())[0]);
    expect(await rows('select id, due from marts.payouts order by 1')).toEqual([
      '1,190',
      '2,380',
      '3,600',
    ]);
    const [restored] = factsOf(/MARTS\W+ORDERS\W*$/);
    expect([restored.protections.size, restored.grants.size]).toEqual([1, 1]);

    rmSync(join(directory, 'models/legacy.sql'));
    expect(await next()).toContain('was legacy');
    expect(await next()).toContain('dropped "ANALYTICS"."MARTS"."LEGACY"');
    expect(lines).toEqual([]);

    // A branch whose parent stays in production reads that parent's journal where it lies.
    writeFiles(directory, { 'models/stg_orders.sql': staged('fee') });
    await standIn.sql("insert into raw.orders values (4, '2031-04-01', 400, 0, 1)");
    await tidemark('run --env prod --select stg_orders orders');
    await tidemark('run --env ci --schema pr_43 --defer prod --select payouts --clone');
    expect(await rows('select id from analytics_ci.pr_43.payouts order by 1')).toEqual([
      '1',
      '2',
      '3',
      '4',
    ]);
    await tidemark('drop --env ci --schema ci', 2);
  },
);

test("the workflow runs the manual's commands", () => {
  const commands = parse(WORKFLOW)
    .jobs.branch.steps.flatMap(({ run = '' }) => run.split('\n'))
    .filter((line) => line.startsWith('npx tidemark '))
    .map((line) =>
      line
        .slice('npx '.length)
        .replace('"$SCHEMA"', 'pr_42')
        .replace(/ --format.*/, ''),
    );
  expect(commands).toHaveLength(4);
  expect(shellLines(PAGE)).toEqual(expect.arrayContaining(commands));
});
