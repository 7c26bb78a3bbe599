import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readSettings } from '../../../src/project/settings/index.js';
import { folderWith, refusal } from './project.js';

afterEach(() => vi.unstubAllEnvs());

const PROFILES = `
port:
  target: "{{ env_var('PORT_TARGET', 'dev') }}"
  outputs:
    dev:
      type: snowflake
      account: "{{ env_var('PORT_ACCOUNT') }}"
      user: ann
      password: sesame
      private_key_passphrase: "{{ env_var('DBT_ENV_SECRET_UNSET') }}"
      database: PORT
      schema: "dbt_{{ env_var('PORT_USER', 'ann') | upper }}"
      threads: "{{ env_var('PORT_THREADS', 3) | as_number }}"
      query_tag: from_dbt
    keyed: { type: snowflake, account: a, user: u, database: d, schema: s, private_key_path: keys/u.p8 }
    hidden: { type: snowflake, account: "{{ env_var('DBT_ENV_SECRET_A') }}", user: u, database: d, schema: s }
    clever: { type: snowflake, account: "{{ 'a' if true }}" }
    other: { type: postgres }
`;

function read(environment: string) {
  const directory = folderWith({
    'tidemark.yml': `environments:\n  mine: ${environment}`,
    'dbt/profiles.yml': PROFILES,
  });
  vi.stubEnv('DBT_PROFILES_DIR', join(directory, 'dbt'));
  return readSettings(directory, 'mine');
}

test("takes the connection and the tag from the profile's default target, and no secret", () => {
  vi.stubEnv('PORT_ACCOUNT', 'port-eu');
  const result = read('{ profile: port }');
  expect(result.settings.environment).toMatchObject({
    snowflake: { account: 'port-eu', user: 'ann' },
    database: 'PORT',
    schema: 'dbt_ANN',
    concurrency: 3,
    queryTag: 'from_dbt',
    aws: undefined,
  });
  expect(result.warnings).toEqual([expect.stringContaining('password of port.dev is not used')]);
  expect(JSON.stringify(result)).not.toContain('sesame');
});

test('a key file is found from the project', () => {
  const { snowflake } = read('{ profile: port.keyed }').settings.environment;
  expect(snowflake?.privateKeyPath).toMatch(/harbour.keys.u\.p8$/);
});

test.each([
  ['{ profile: prot }', /tidemark.yml:2: .*did you mean "port"/],
  ['{ profile: port.keyd }', /did you mean "keyed"/],
  ['{ profile: port.dev }', /profiles.yml:7: account reads PORT_ACCOUNT, which is not set/],
  ['{ profile: port.hidden }', /secret DBT_ENV_SECRET_A/],
  ['{ profile: port.hidden, snowflake: { account: a } }', /nothing was refused/],
  ['{ profile: port.clever }', /only env_var/],
  ['{ profile: port.other }', /"postgres"/],
])('%s', (environment, said) => {
  expect(refusal(() => read(environment))).toMatch(said);
});
