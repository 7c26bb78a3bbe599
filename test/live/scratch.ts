import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { snowflakeWarehouse } from '../../src/adapters/snowflake/index.js';
import { readSettings } from '../../src/project/settings/index.js';
import { withSession } from '../../src/runner/ports/warehouse.js';
import { foldName, qualified, quoteText } from '../../src/sql-text/quoting.js';
import { ledgerOf } from '../../src/statements/ledger/ledger.js';
import { run, succeed } from '../cloud/programs.js';
import { buildPackage } from '../infra/built-package.js';
import { openAccounts } from './accounts.js';

const STACK = 'tidemark-live-scratch';

/** A deployed stack keeps its table and its logs when it is deleted. This one must not. */
const APP = `import { App, RemovalPolicies, Stack } from 'aws-cdk-lib';
import { Tidemark } from './lib/cdk.js';
const [account, region] = process.argv.slice(2);
const stack = new Stack(new App(), '${STACK}', { env: { account, region } });
new Tidemark(stack, 'Default', { project: '.', environment: 'scratch' });
RemovalPolicies.of(stack).destroy();`;

export type Scratch = Awaited<ReturnType<typeof openScratch>>;

/** Deploys `models` over a schema of their own. Whatever is made goes on `cleanUps` before it is. */
export async function openScratch(
  models: Record<string, string>,
  tables: readonly object[],
  cleanUps: (() => unknown)[],
) {
  const project = mkdtempSync(join(tmpdir(), 'tidemark-live-'));
  cleanUps.push(() => rmSync(project, { recursive: true, force: true }));
  const built = buildPackage('cli', 'handlers', 'library');
  cleanUps.push(built.remove);
  const { areReal, environment, env } = await openAccounts(project, cleanUps);
  const schema = `LIVE_${randomBytes(4).toString('hex').toUpperCase()}`;
  const scratch = {
    ...environment,
    aws: { ...environment.aws, stack: STACK },
    snowflake: { ...environment.snowflake, schema },
  };
  const pipelines = { all: { select: '*', when: 'loaded' } };
  mkdirSync(join(project, 'models'));
  for (const [name, text] of Object.entries({
    'tidemark.yml': JSON.stringify({ name: 'live', pipelines, environments: { scratch } }),
    'models/sources.yml': JSON.stringify({ sources: [{ name: 'raw', schema, tables }] }),
    ...Object.fromEntries(Object.entries(models).map(([it, sql]) => [`models/${it}.sql`, sql])),
  }))
    writeFileSync(join(project, name), text);

  const { settings } = readSettings(project, 'scratch');
  const database = foldName(settings.environment.database);
  const credentials = { home: 'laptop', directory: project } as const;
  const warehouse = snowflakeWarehouse({ settings, credentials });
  const inSession = (use) => withSession(warehouse, { tag: { kind: 'live' } }, use);
  /** Gives the rows of the last statement, as text. `@` stands for the scratch schema. */
  const sql = (...statements: string[]) =>
    inSession(async (session) => {
      let rows = [];
      for (const text of statements) ({ rows } = await session.query(text.replaceAll('@', schema)));
      return rows.map((row) => row.join(':')).join(' ');
    });
  await sql('create schema @');
  cleanUps.push(() => inSession((session) => dropAll(session, database, schema, models)));

  const options = { cwd: project, env };
  const { account, region } = settings.environment.aws;
  writeFileSync(join(built.dist, 'live.js'), APP);
  const app = `node "${join(built.dist, 'live.js')}" ${account} ${region}`;
  const cdk = (...args: string[]) =>
    succeed(resolve('node_modules/.bin/cdk'), [...args, '--no-notices'], options);
  // Bootstrapping leaves a stack behind, so in a real account that is its owner's decision.
  if (!areReal) await cdk('bootstrap', `aws://${account}/${region}`, '--app', '');
  cleanUps.push(() => cdk('destroy', '--force', '--app', 'cdk.out'));
  await cdk('deploy', '--require-approval', 'never', '--app', app);

  async function tidemark(words: string) {
    const args = [join(built.dist, 'cli.js'), '--env', 'scratch', '--json', ...words.split(' ')];
    const { code, stdout, stderr } = await run(process.execPath, args, options);
    if (code !== 0) throw new Error(`tidemark ${words} exited with ${code}:\n${stdout}${stderr}`);
    return JSON.parse(stdout);
  }
  return { sql, tidemark };
}

/** The schema `TIDEMARK` may serve other projects, so only these models' part of it goes. */
async function dropAll(session, database: string, schema: string, models: object): Promise<void> {
  await session.query(`drop schema ${schema} cascade`);
  for (const name of Object.keys(models)) {
    const ledger = ledgerOf({ database, schema, name: foldName(name) });
    const { target, fence, receipts, asides, sideTables } = ledger;
    for (const { relation } of await session.inspect([fence, receipts], [asides, sideTables])) {
      await session.query(
        relation.name === receipts.name
          ? `delete from ${qualified(receipts)} where relation = ${quoteText(qualified(target))}`
          : `drop table ${qualified(relation)}`,
      );
    }
  }
}
