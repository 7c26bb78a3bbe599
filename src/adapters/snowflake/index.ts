import { SNOWFLAKE_CAPABILITIES } from '../../runner/ports/warehouse.js';
import { InputError } from '../../base/errors.js';
import type { Settings } from '../../manifest/settings.js';
import type { Warehouse } from '../../runner/ports/warehouse.js';
import { connect } from './connection.js';
import { signInFor, type Credentials } from './credentials.js';
import { defaultDeadlines, type Deadlines } from './deadlines.js';
import { queryTag } from './query-tag.js';
import { startSession } from './session.js';

export type { Credentials } from './credentials.js';
export { sessionParameters } from './parameters.js';
export { TAG_START } from './query-tag.js';

export interface SnowflakeOptions {
  readonly settings: Settings;
  readonly credentials: Credentials;
  readonly deadlines?: Partial<Deadlines> | undefined;
  /** How long this process has left to live. */
  readonly remainingMs?: (() => number) | undefined;
}

/** Loads no driver, reads no secret and opens no connection until the first `open`. */
export function snowflakeWarehouse(options: SnowflakeOptions): Warehouse {
  const { settings, credentials } = options;
  const { name, snowflake, aws, database, schema } = settings.environment;
  if (!snowflake) {
    throw new InputError(`environment "${name}" names no Snowflake account`, {
      hint: `add "snowflake:" under environments.${name} in tidemark.yml`,
    });
  }
  const deadlines = { ...defaultDeadlines(snowflake, credentials), ...options.deadlines };
  const signIn = signInFor(snowflake, credentials, aws !== undefined);
  return {
    capabilities: SNOWFLAKE_CAPABILITIES,
    async open({ tag, warehouse = snowflake.warehouse }) {
      const target = { ...snowflake, warehouse, database, schema };
      return startSession(await connect(target, signIn, deadlines), {
        home: { database, schema },
        tagOf: (batch) => queryTag(settings, tag, batch),
        statementTimeoutMs: snowflake.statementTimeoutMs,
        deadlines,
        remainingMs: options.remainingMs ?? (() => Infinity),
      });
    },
  };
}
