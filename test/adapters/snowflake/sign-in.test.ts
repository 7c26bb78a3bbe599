import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { withSession } from '../../../src/runner/ports/warehouse.js';
import { projectFolder } from '../../support/folders.js';
import { KEYS, newKeyPair, settingsFor, TEST, useStandIn, warehouseAt } from './account.js';

const standIn = useStandIn();
afterEach(() => void vi.unstubAllEnvs());

const userOf = (warehouse) =>
  withSession(
    warehouse,
    TEST,
    async (own) => (await own.query('select current_user()')).rows[0][0],
  );

test('against a deployed environment, a person signs in as themselves or not at all', async () => {
  const directory = projectFolder({ 'own.p8': KEYS.privateKey });
  const settings = settingsFor({ accessUrl: standIn.url });
  const aws = { account: '123456789012', region: 'eu-west-1' };
  const signIn = (user: string) => {
    vi.stubEnv('SNOWFLAKE_USER', user);
    vi.stubEnv('SNOWFLAKE_PRIVATE_KEY_PATH', join(directory, 'own.p8'));
    return userOf(
      warehouseAt(standIn, {
        settings: { ...settings, environment: { ...settings.environment, aws } },
        credentials: { home: 'laptop', directory },
      }),
    ).catch(({ hint }) => hint);
  };
  for (const user of ['', 'tidemark']) expect(await signIn(user)).toMatch(/set SNOWFLAKE_USER/);
  expect(standIn.sessions).toEqual([]);
  expect(await signIn('operator')).toBe('OPERATOR');
});

test('a key that was rotated since it was read costs no failure', async () => {
  const secrets = [newKeyPair().privateKey, KEYS.privateKey];
  const credentials = { home: 'lambda', readSecret: async () => secrets.shift() } as const;
  expect(await userOf(warehouseAt(standIn, { credentials }))).toBe('TIDEMARK');
});

test.each([
  [0, { name: 'QueryError', message: expect.stringMatching(/cancelled after.*system\$wait/) }],
  [60_000, { name: 'TransientError' }],
])('a query that would outlive its function is cancelled (fair: %i ms)', async (fairMs, error) => {
  const warehouse = warehouseAt(standIn, { remainingMs: () => 40_400, deadlines: { fairMs } });
  await withSession(warehouse, TEST, async (session) => {
    await expect(session.query('call system$wait(600)')).rejects.toMatchObject(error);
    await vi.waitFor(() => expect(standIn.statements.at(-1).status).toBe('FAILED_WITH_ERROR'));
  });
});
