import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explain } from '../../src/base/errors.js';
import { createContext } from '../../src/cli/context.js';
import { countRepeats } from '../../src/cli/output/repeats.js';
import { explainDiskFault } from '../../src/local/damage.js';
import { updatesIn } from '../../src/runner/triggers/events/index.js';
import { projectFolder } from '../support/folders.js';

test('a damaged lock is made again, and damaged state or tables get a cause and a cure', async () => {
  const project = projectFolder({ 'models/m.sql': 'select 1 as n' });
  const path = (name: string) => join(project, '.tidemark/environments/local', name);
  const run = async () => {
    const context = createContext({ project });
    try {
      const home = await context.home((await context.compile()).manifest);
      return (await home.start({ select: '*' }))[0].status;
    } catch (error) {
      return explain(error);
    } finally {
      await context.close();
    }
  };
  await run();
  writeFileSync(path('lock/CURRENT'), '');
  writeFileSync(path('state/CURRENT'), '');
  expect(await run()).toMatch(/state is damaged: .*CURRENT.*delete that folder/);
  rmSync(path('state/CURRENT'));
  expect(await run()).toMatch(/state is damaged/);
  rmSync(path('state'), { recursive: true });
  expect(await run()).toBe('succeeded');
  truncateSync(path('warehouse/warehouse.duckdb'), 5000);
  expect(await run()).toMatch(/warehouse is damaged: .*restore it/);
});

test.each([
  ['ENOSPC: no space left on device, write', /disk is full.*free some space/],
  ['IO error: /p/.tidemark/lock/LOCK: Permission denied', /cannot be written.*let this user write/],
])('a failure caused by %j is explained', (reason, message) => {
  const error = new Error('Database failed to open', { cause: new Error(reason) });
  expect(explain(explainDiskFault(error))).toMatch(message);
});

const event = (type: string, detail: object) => ({
  'detail-type': type,
  detail: { asset: 'a', ...detail },
});

test.each([
  [
    /limit of 100 levels/,
    () => event('Asset Updated', { x: JSON.parse('['.repeat(9000) + ']'.repeat(9000)) }),
  ],
  [/load id has 200000 characters/, () => event('Asset Updated', { id: 'x'.repeat(200_000) })],
  [/detail-type cannot be "asset_updated"/, () => event('asset_updated', {})],
])('an event is refused with %s', (message, make) => {
  expect(() => updatesIn({ ingestion: [], pipelines: [] }, make())).toThrow(message);
});

test('a repeated warning is given once, with a count', () => {
  expect(countRepeats(['a.sql:1: odd', 'b.sql: other', 'c.sql:2: odd'])).toEqual([
    'a.sql:1: odd (2 times, also in c.sql:2)',
    'b.sql: other',
  ]);
});
