import { expect, test } from 'vitest';
import runs from '../../src/cli/commands/runs/index.js';
import status from '../../src/cli/commands/status/index.js';
import why from '../../src/cli/commands/why/index.js';
import { bikes } from './bikes.js';

test('a failed batch outlasts a backfill of other days, and runs tells the story', async () => {
  const project = await bikes();
  await project.addRide('2031-05-04', 0, '2031-05-04 10:00');
  const failed = await project.run({ pipeline: 'trips' });
  await project.run({ select: 'rides', start: '2031-05-06', end: '2031-05-08', downstream: false });
  const rides = async () => (await project.json(status, { select: ['rides'] })).models[0];
  expect(await rides()).toMatchObject({
    health: 'failed',
    bar: '###X######',
    errors: [{ run: failed.id, message: expect.stringContaining('Division by zero') }],
  });
  expect((await project.json(why, {}, 'rides')).next).toBe(`tidemark retry ${failed.id}`);
  expect((await project.text(runs, {}, failed.id)).stdout).toContain(`retry ${failed.id}`);

  await project.sql('update raw.rides set minutes = 1');
  const retry = await project.run({ retry: failed.id });
  expect(await rides()).toMatchObject({ health: 'done', errors: [] });
  project.write({ 'models/rides.sql': '{% broken' });
  expect((await project.json(runs)).runs).toMatchObject([
    { subject: 'pipeline board' },
    { subject: 'pipeline trips, retry', status: 'succeeded', retryOf: failed.id },
    { subject: 'backfill rides' },
    { id: failed.id, status: 'failed', followedBy: retry.id },
  ]);
  expect((await project.text(runs, {}, failed.id)).stdout).not.toContain('tidemark retry');
  const listed = await project.text(runs, { failed: true, pipeline: 'trips' });
  expect(listed.stdout.trim().split('\n')).toHaveLength(2);
  await expect(project.text(runs, { pipeline: 'trip' })).rejects.toThrow('no pipeline is named');
  await expect(project.text(runs, { limit: '0' })).rejects.toThrow('--limit');
});
