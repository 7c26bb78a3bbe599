import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { InputError } from '../../base/errors.js';
import { clientSettings, isNamed } from './client.js';

/** The text of a secret, by name or ARN. No error holds any of it. */
export async function readSecret(id: string): Promise<string> {
  const client = new SecretsManagerClient(
    clientSettings(id.startsWith('arn:') ? id.split(':')[3] : undefined),
  );
  try {
    const { SecretString, SecretBinary } = await client.send(
      new GetSecretValueCommand({ SecretId: id }),
    );
    return SecretString ?? Buffer.from(SecretBinary ?? []).toString();
  } catch (cause) {
    if (!isNamed(cause, 'ResourceNotFoundException')) throw cause;
    throw new InputError(`Secrets Manager has no secret "${id}"`, {
      hint: "create it in the environment's account and region",
      cause,
    });
  } finally {
    client.destroy();
  }
}
