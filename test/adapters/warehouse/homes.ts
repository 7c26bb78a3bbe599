import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openEmbeddedWarehouse } from '../../../src/adapters/duckdb/index.js';
import { warehouseAt } from '../snowflake/account.js';
import { startStandIn } from '../../stand-in/index.js';

export const HOMES = {
  async embedded() {
    const directory = mkdtempSync(join(tmpdir(), 'contract-'));
    const warehouse = await openEmbeddedWarehouse({
      directory,
      database: 'ANALYTICS',
      schema: 'PUBLIC',
    });
    return {
      warehouse,
      close: () => warehouse.close().then(() => rmSync(directory, { recursive: true })),
    };
  },
  async snowflake() {
    const standIn = await startStandIn();
    return { warehouse: warehouseAt(standIn), close: standIn.close };
  },
};
