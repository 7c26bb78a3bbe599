import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { daily } from '../cli/bikes.js';
import { FROM_LANDINGS, LANDINGS, projectAt } from '../adapters/snowflake/project.js';
import { startStandIn } from '../stand-in/index.js';
import { CLI } from '../support/built-cli.js';
import { projectFolder } from '../support/folders.js';

const catches = (columns) =>
  `${daily('landed_at').replace('2031', '2026')} select ${columns} from {{ ref('boats') }}`;

async function harbour() {
  const standIn = await startStandIn();
  onTestFinished(() => standIn.close());
  await standIn.sql(LANDINGS);
  const project = projectAt(standIn, 'marts', {
    'models/boats.sql': `{{ config(materialized='table', event_time='landed_at') }} select * ${FROM_LANDINGS}`,
    'models/catches.sql': catches('landed_at, kilos'),
  });
  return { standIn, ...project };
}

test('locally the database and schema have the names that Snowflake would give them', () => {
  const query = `create table t (n int); select current_database(), current_schema(), count(*)
    from information_schema.tables where table_schema = 'PUBLIC'`;
  const project = projectFolder({ 'models/m.sql': 'select 1 as n' });
  const output = execFileSync(process.execPath, [
    CLI,
    'sql',
    query,
    '--json',
    '--project',
    project,
  ]);
  expect(JSON.parse(output.toString()).rows).toEqual([['DEV', 'PUBLIC', '1']]);
});

test('on the Snowflake stand-in, looking changes nothing, and most of it sends nothing', async () => {
  const { standIn, tidemark, sent, write } = await harbour();
  const { models } = (await tidemark('plan', '--sql', '--json')).json();
  expect(models.map(({ scripts }) => scripts[0].block.slice(0, 17))).toEqual(
    Array(2).fill('EXECUTE IMMEDIATE'),
  );
  await expect(standIn.sql('select * from marts.boats')).rejects.toThrow();

  await sent('run');
  for (const line of ['status', 'why catches', 'compile', 'plan --changed', 'report --state-only'])
    expect(await sent(...line.split(' ')), line).toEqual([]);
  expect((await tidemark('report', '--json')).json().lateness).toMatchObject([
    { source: 'raw.landings', rows: 2 },
  ]);

  write('key.p8', 'not a key');
  const { file, lateness, history, warnings } = (await tidemark('report', '--json')).json();
  expect([lateness, history.length, warnings]).toEqual([
    null,
    1,
    [expect.stringContaining('could not be reached')],
  ]);
  expect(readFileSync(file, 'utf8')).toContain('could not be reached');
});

test('on the Snowflake stand-in, a deferred run reads its parent from the usual schema', async () => {
  const { standIn, sent, write } = await harbour();
  await sent('run');
  write('models/catches.sql', catches('landed_at, kilos * 2 as kilos'));
  await sent('run', '--select', 'state:modified+', '--schema', 'pr_3', '--defer', 'sea');
  const sum = async (table) => String((await standIn.sql(`select sum(kilos) from ${table}`))[0][0]);
  expect([await sum('pr_3.catches'), await sum('marts.catches')]).toEqual(['60', '30']);
  await expect(sum('pr_3.boats')).rejects.toThrow();
});

test('a real terminal gets a live line, and is left with what a pipe gets', () => {
  const run = (...wrapper: string[]) => {
    const directory = projectFolder({
      'models/days.sql': `MODEL (name s.days, kind INCREMENTAL_BY_TIME_RANGE (time_column d, batch_size 1), start '2031-03-01');
SELECT @start_date AS d`,
    });
    const cli = [process.execPath, CLI, 'run', '--project', directory, '--now', '2031-03-05'];
    const python = process.env.TIDEMARK_PYTHON ?? 'python3';
    return execFileSync(python, ['-c', ...wrapper, ...cli], { encoding: 'utf8' });
  };
  const terminal = run('import pty, sys; pty.spawn(sys.argv[1:])');
  const pipe = run(
    'import subprocess, sys; subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT)',
  );
  expect(terminal).toContain('s.days 50% 2031-03-03/2031-03-04');
  expect(pipe).not.toMatch(/[^\P{Cc}\n]/u);

  const onScreen = terminal.split('\r\n').map((line) => line.split('\r\u001b[K').at(-1));
  // A slow machine's pipe may have a heartbeat.
  const piped = pipe.split('\n').filter((line) => !line.startsWith('  ['));
  const steady = (line) => line.replace(/run-\w+|[\d.]+m?s\b/g, '');
  expect(onScreen.map(steady)).toEqual(piped.map(steady));
});
