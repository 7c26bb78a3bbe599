import { createPrivateKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ConnectionOptions } from 'snowflake-sdk';
import { InputError } from '../../base/errors.js';
import type { SnowflakeSettings } from '../../manifest/settings.js';

/** Where this process runs, which decides how it signs in. There is no password path. */
export type Credentials =
  /** The key pair in the environment's `secret`, or else workload identity. */
  | { readonly home: 'lambda'; readonly readSecret: (id: string) => Promise<string> }
  /** A key file, relative to the project's `directory`, or else the browser. */
  | { readonly home: 'laptop'; readonly directory: string };

export interface SignIn {
  options(): Promise<ConnectionOptions>;
  /** Called after a refusal, so that a warm Lambda picks up a rotated key. */
  forget(): void;
}

const PASSPHRASE_VARIABLE = 'SNOWFLAKE_PRIVATE_KEY_PASSPHRASE';

/** The user of a deployed environment is its functions' alone. */
export function signInFor(
  settings: SnowflakeSettings,
  credentials: Credentials,
  isDeployed: boolean,
): SignIn {
  let known: ConnectionOptions | undefined;
  const read = async (): Promise<ConnectionOptions> => {
    if (credentials.home === 'lambda') return asFunction(settings, credentials.readSecret);
    const { user, privateKeyPath } = isDeployed ? findPerson(settings) : settings;
    return { username: user, ...(await asPerson(privateKeyPath, credentials.directory)) };
  };
  return {
    options: async () => (known ??= { username: settings.user, ...(await read()) }),
    forget() {
      known = undefined;
    },
  };
}

function findPerson(
  settings: SnowflakeSettings,
): Pick<SnowflakeSettings, 'user' | 'privateKeyPath'> {
  const { SNOWFLAKE_USER = '', SNOWFLAKE_PRIVATE_KEY_PATH = '' } = process.env;
  const user = SNOWFLAKE_USER.trim();
  if (user !== '' && user.toUpperCase() !== settings.user.toUpperCase())
    return { user, privateKeyPath: SNOWFLAKE_PRIVATE_KEY_PATH || settings.privateKeyPath };
  throw new InputError(`only the deployed functions sign in to Snowflake as ${settings.user}`, {
    hint: `set SNOWFLAKE_USER to your own user, which needs the role ${settings.role ?? 'of that one'}; and SNOWFLAKE_PRIVATE_KEY_PATH, unless you sign in through the browser`,
  });
}

const asFunction = async (
  { secret }: SnowflakeSettings,
  readSecret: (id: string) => Promise<string>,
): Promise<ConnectionOptions> =>
  secret === undefined
    ? { authenticator: 'WORKLOAD_IDENTITY', workloadIdentityProvider: 'AWS' }
    : keyFromSecret(secret, await readSecret(secret));

const asPerson = async (
  keyPath: string | undefined,
  directory: string,
): Promise<ConnectionOptions> =>
  keyPath === undefined
    ? // Every model opens a session, and without the stored token each would open a browser tab.
      { authenticator: 'EXTERNALBROWSER', clientStoreTemporaryCredential: true }
    : keyFromFile(resolve(directory, keyPath.replace(/^~(?=[/\\])/, homedir())));

async function keyFromFile(path: string): Promise<ConnectionOptions> {
  const key = await readFile(path, 'utf8').catch(() => {
    // A key pasted in place of its path must not be printed.
    const named = path.includes('PRIVATE KEY') ? '' : ` ${path}`;
    throw new InputError(`cannot read the key file${named}`, {
      hint: 'set private_key_path, or SNOWFLAKE_PRIVATE_KEY_PATH, to the path of a PEM file, absolute or relative to the project',
    });
  });
  return keyPair(key, process.env[PASSPHRASE_VARIABLE], {
    source: `the file ${path}`,
    hint: `it must be PEM; if it is encrypted, set ${PASSPHRASE_VARIABLE}`,
  });
}

function keyFromSecret(id: string, text: string): ConnectionOptions {
  const fields = jsonFields(text);
  return keyPair(fields.privateKey ?? fields.private_key ?? text, fields.passphrase, {
    source: `the secret ${id}`,
    hint: 'store the PEM text, or JSON with "privateKey" and, if it is encrypted, "passphrase"',
  });
}

function jsonFields(text: string): Partial<Record<string, string>> {
  try {
    const entries = Object.entries(JSON.parse(text) as Record<string, unknown>);
    return Object.fromEntries(
      entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
    );
  } catch {
    // The parser's message quotes the text, so it is never passed on.
    return {};
  }
}

function keyPair(
  key: string,
  passphrase: string | undefined,
  { source, hint }: { source: string; hint: string },
): ConnectionOptions {
  try {
    // An empty passphrase fails where none at all would make OpenSSL prompt for one.
    const parsed = createPrivateKey({ key: key.trim(), passphrase: passphrase ?? '' });
    if (parsed.asymmetricKeyType === 'rsa') {
      const privateKey = parsed.export({ format: 'pem', type: 'pkcs8' }).toString();
      return { authenticator: 'SNOWFLAKE_JWT', privateKey };
    }
  } catch {
    // Reported below, with no cause that could hold part of the key.
  }
  throw new InputError(`${source} holds no RSA private key that can be read`, { hint });
}
