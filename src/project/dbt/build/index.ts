import type { Build } from '../../../manifest/build.js';
import { didYouMean } from '../../../base/errors.js';
import type { Config } from '../config.js';
import { PROTECTIONS } from '../known-settings.js';
import { dynamicTableBuild } from './dynamic-table.js';
import { incrementalBuild } from './incremental.js';
import { snapshotBuild } from './snapshot.js';

const MATERIALIZATIONS = ['view', 'table', 'incremental', 'ephemeral', 'dynamic_table', 'snapshot'];

/** What the project defines for itself. */
export interface Custom {
  /** It is defined for another warehouse, or may be in a package that is not installed. */
  isMaterialization(name: string): boolean;
  readonly hasStrategy: boolean;
}

export const unsupported = (file: string, what: string): Build => ({
  kind: 'unsupported',
  reason: `${file}: ${what} is not supported`,
});

/** Turns dbt's settings into a build, or refuses them. */
export function buildOf(config: Config, materialized: string, custom: Custom): Build {
  const protection = [...PROTECTIONS].find((name) => config.value(name) !== undefined);
  if (protection) return unsupported(config.file, `the setting ${protection}`);
  switch (materialized) {
    case 'view':
      return { kind: 'view', secure: config.flag('secure') ?? false };
    case 'table':
    case 'ephemeral':
      return { kind: materialized };
    case 'dynamic_table':
      return dynamicTableBuild(config);
    case 'snapshot':
      return snapshotBuild(config);
    case 'incremental':
      return incrementalBuild(config, custom.hasStrategy);
  }
  if (materialized === 'materialized_view' || custom.isMaterialization(materialized)) {
    return unsupported(config.file, `the materialization "${materialized}"`);
  }
  const expected = `one of ${MATERIALIZATIONS.join(', ')}`;
  const hint = didYouMean(materialized, MATERIALIZATIONS, 'install the package that defines it');
  throw config.wrong('materialized', expected, hint);
}
