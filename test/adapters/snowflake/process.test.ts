import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { withSession } from '../../../src/runner/ports/warehouse.js';
import { TEST, warehouseAt } from './account.js';

test('the stand-in runs as a process, takes set-up SQL and shows its log', async () => {
  const main = fileURLToPath(new URL('../../stand-in/main.ts', import.meta.url));
  const child = spawn(process.execPath, ['--import', 'tsx', main], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const { url } = JSON.parse(String(await once(child.stdout, 'data')));
  const body = JSON.stringify({ sqlText: 'create table tides as select 7 as height' });
  await fetch(`${url}/stand-in/sql`, { method: 'POST', body });
  const { rows } = await withSession(warehouseAt({ url }), TEST, (session) =>
    session.query('select height from tides'),
  );
  expect(rows).toEqual([['7']]);
  expect(await (await fetch(`${url}/stand-in/log`)).json()).toMatchObject({
    sessions: [{ ended: 'logged out' }],
    statements: [{ setUp: true }, { setUp: false, sql: 'select height from tides' }],
  });
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
