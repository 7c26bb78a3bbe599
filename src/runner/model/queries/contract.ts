import { ModelError } from '../../../base/errors.js';
import type { Rendered } from '../../../render/contract.js';
import { declaredTypesSql, findBreaches } from '../../../statements/ddl/contract.js';
import type { BuildContext } from '../context.js';

/** Fails before anything is written, unless the query has just the contract's columns. `key` is equal for equal columns. */
export async function checkContract(
  { model, session, prepared }: BuildContext,
  { sql, uncast = sql }: Rendered,
  key: string,
): Promise<void> {
  const { contract } = model.code;
  if (!contract || prepared.has(`contract ${key}`)) return;
  const declared = await session.describe(declaredTypesSql(contract));
  const breaches = findBreaches(declared, await session.describe(uncast));
  if (breaches.length > 0)
    throw new ModelError(
      `it breaks its contract in ${contract.definition.file}: ${breaches.join('; ')}`,
    );
  prepared.add(`contract ${key}`);
}

/** The column list of its CREATE TABLE. The embedded warehouse keeps no constraints or policies. */
export const definitionOf = (
  { ports }: BuildContext,
  { definition }: Rendered,
): string | undefined => (ports.warehouse.capabilities.policies ? definition : undefined);
