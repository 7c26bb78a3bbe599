import { DuckDBInstance } from '@duckdb/node-api';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { Tokens } from '../../src/adapters/duckdb/tokens.js';

const PLACE = { database: 'DEV', schema: 'PUBLIC' };
const WATCHED = ['A', 'B'].map((name) => ({ ...PLACE, name }));
let directory: string;
const tokenFile = () => join(directory, 'warehouse.duckdb.tokens.json');

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'tokens-'));
});
afterEach(() => rmSync(directory, { recursive: true }));

/** Opens the warehouse, runs the statements, inspects A and B, and closes it. */
async function visit(...statements: string[]) {
  const warehouse = await openEmbeddedWarehouse({ directory, ...PLACE, nowMs: 0 });
  const session = await warehouse.open({ tag: { kind: 'test' } });
  for (const sql of statements) await session.query(sql);
  // What a crash would leave.
  expect(existsSync(tokenFile())).toBe(false);
  return session.inspect([], [], WATCHED).finally(() => warehouse.close());
}

async function asAnotherProgram(sql: string) {
  const instance = await DuckDBInstance.create(join(directory, 'warehouse.duckdb'));
  const connection = await instance.connect();
  await connection.run(sql);
  connection.closeSync();
  instance.closeSync();
}

const CREATE = ['create table a (n number(5,0))', 'create table b (n int)'];

test('tokens and identities outlive a clean close', async () => {
  const first = await visit(
    ...CREATE,
    'alter table a add column m int',
    'alter table a alter column n type number(9,0)',
    'alter table a rename column m to k',
    'alter table a drop column k',
  );
  expect(await visit()).toEqual(first);
  const [a, b] = await visit('insert into a values (1)');
  expect(a.token).not.toBe(first[0].token);
  expect(await visit()).toEqual([a, first[1]]);
  expect(a.identity).not.toBe(b.identity);
});

test.each([
  ['another program writes', () => asAnotherProgram('insert into "DEV.PUBLIC".a values (1)')],
  [
    'another program leaves its write in the log',
    () =>
      asAnotherProgram(
        'pragma disable_checkpoint_on_shutdown; insert into "DEV.PUBLIC".a values (1)',
      ),
  ],
  ['the saved tokens are lost', () => rmSync(tokenFile())],
  ['the saved tokens are cut short', () => writeFileSync(tokenFile(), '{"stamp":')],
])('every token is new after %s', async (_what, happen) => {
  const before = await visit(...CREATE);
  await happen();
  for (const [at, { token, identity }] of (await visit()).entries()) {
    expect(token).not.toBe(before[at].token);
    expect(identity).toBe(before[at].identity);
  }
});

test('a table with no creation time has a constant identity, until it is renamed', async () => {
  await visit();
  await asAnotherProgram(
    'create table "DEV.PUBLIC".a (n int); create table "DEV.PUBLIC".c (n int)',
  );
  expect(await visit('alter table a add column m int')).toMatchObject([{ identity: '0' }]);
  const [{ identity }] = await visit('drop table a', 'alter table c rename to a');
  expect(identity).not.toBe('0');
  expect(await visit()).toMatchObject([{ identity }]);
});

test('no two tokens that are read around or during a commit are equal', async () => {
  const tokens = new Tokens(undefined);
  const seen = [tokens.of('A')];
  await tokens.changing(['A'], async () => seen.push(tokens.of('A'), tokens.of('A')));
  expect(new Set([...seen, tokens.of('A')]).size).toBe(4);
});
