import { blockStatement } from '../../../adapters/snowflake/block.js';
import type { Manifest } from '../../../manifest/manifest.js';
import type { Forecast, Warehouse } from '../../../runner/index.js';

/** The plan as `--json` shows it. On Snowflake, each script has the one block that carries it. */
export const asJson = (plan: Forecast, { environment }: Manifest, { capabilities }: Warehouse) => ({
  ...plan,
  models: plan.models.map((model) => ({
    ...model,
    scripts: model.scripts?.map(({ script, ...shown }) =>
      capabilities.inProcess ? shown : { ...shown, block: blockStatement(script, environment) },
    ),
  })),
});
