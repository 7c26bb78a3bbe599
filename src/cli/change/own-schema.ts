import { InputError } from '../../base/errors.js';
import { LEDGER_SCHEMA } from '../../statements/ledger/ledger.js';
import type { Environment, Settings } from '../../manifest/settings.js';
import { deployedEnvironments, readSettings } from '../../project/settings/index.js';

/** The settings under `--schema`. Nothing triggers its pipelines, so a run builds only what it selects. */
export function inOwnSchema(
  directory: string,
  { environment }: Settings,
  schema: string,
): Settings {
  if (environment.aws) {
    throw new InputError('--schema cannot change a deployed environment', {
      hint: `use an environment with no aws settings, and --defer ${environment.name}`,
    });
  }
  if (!/^[A-Za-z_]\w{0,99}$/.test(schema)) {
    throw new InputError(`--schema is "${schema}", which is not a plain name`, {
      hint: 'use letters, digits and _, and start with a letter: pr_42',
    });
  }
  if (schema.toLowerCase() === environment.schema.toLowerCase()) {
    throw new InputError(`--schema is "${schema}", which "${environment.name}" builds in anyway`, {
      hint: 'leave it out, or name a schema of your own',
    });
  }
  const owner = findDeployedOwner(directory, environment, schema);
  if (owner !== undefined) {
    throw new InputError(`--schema is "${schema}", which is the schema of "${owner}"`, {
      hint: 'name a schema of your own',
    });
  }
  if (schema.toUpperCase() === LEDGER_SCHEMA) {
    throw new InputError(`--schema is "${schema}", which holds the receipts of every model`, {
      hint: 'name a schema of your own, that you can drop afterwards',
    });
  }
  const { settings } = readSettings(directory, environment.name, { schema });
  const pipelines = settings.pipelines.map((pipeline) => ({
    ...pipeline,
    when: undefined,
    cron: undefined,
    deadlineMs: undefined,
  }));
  return { ...settings, pipelines };
}

function findDeployedOwner(
  directory: string,
  here: Environment,
  schema: string,
): string | undefined {
  if (!here.snowflake) return undefined;
  const place = ({ snowflake, database }: Environment, own: string) =>
    JSON.stringify([snowflake?.account, database, own]).toLowerCase();
  return deployedEnvironments(directory).find((name) => {
    const there = readSettings(directory, name).settings.environment;
    return place(there, there.schema) === place(here, schema);
  });
}
