import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { parse } from 'yaml';
import { ACCOUNT, REGION, startMinistack } from '../cloud/ministack.js';
import { startStandIn } from '../stand-in/index.js';

export interface Accounts {
  readonly areReal: boolean;
  /** One environment of `tidemark.yml`, with `aws` and `snowflake`. */
  readonly environment: { aws: Record<string, unknown>; snowflake: Record<string, unknown> };
  /** For every program that is started. */
  readonly env: NodeJS.ProcessEnv;
}

/** The accounts in the file that `TIDEMARK_LIVE` names. Without it, the stand-in and the emulator. */
export async function openAccounts(
  scratch: string,
  cleanUps: (() => unknown)[],
): Promise<Accounts> {
  const file = process.env.TIDEMARK_LIVE;
  if (file) {
    const environment = parse(readFileSync(file, 'utf8'));
    if (!environment?.aws || !environment.snowflake)
      throw new Error(
        `${file} needs aws and snowflake, as an environment of tidemark.yml has them`,
      );
    return { areReal: true, environment, env: process.env };
  }
  const aws = await startMinistack(scratch);
  cleanUps.push(aws.stop);
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const standIn = await startStandIn({ database: 'TRIALS', publicKey });
  cleanUps.push(standIn.close);
  writeFileSync(join(scratch, 'key.p8'), privateKey);
  await new SecretsManagerClient(aws.client).send(
    new CreateSecretCommand({ Name: 'live/key', SecretString: privateKey }),
  );
  const person = { SNOWFLAKE_USER: 'OWNER', SNOWFLAKE_PRIVATE_KEY_PATH: join(scratch, 'key.p8') };
  Object.assign(process.env, person);
  return {
    areReal: false,
    env: { ...aws.env, ...person },
    environment: {
      aws: { account: ACCOUNT, region: REGION, archive_days: 0 },
      snowflake: {
        ...{ account: 'trials', user: 'TIDEMARK', warehouse: 'TRIAL_WH', database: 'TRIALS' },
        ...{ secret: 'live/key', access_url: standIn.url },
      },
    },
  };
}
