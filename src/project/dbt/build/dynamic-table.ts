import type { DynamicTable } from '../../../manifest/build.js';
import { DAY_MS, HOUR_MS } from '../../../time/calendar.js';
import { parseDuration } from '../../../time/time-text.js';
import type { Config } from '../config.js';

const LAG_UNITS = [
  ['day', DAY_MS],
  ['hour', HOUR_MS],
  ['minute', 60_000],
] as const;

export function dynamicTableBuild(config: Config): DynamicTable {
  const targetLag = targetLagOf(config);
  const scheduler = config.choice('scheduler', ['ENABLE', 'DISABLE']);
  if (scheduler !== undefined && (scheduler === 'ENABLE') !== (targetLag !== undefined)) {
    const message = `scheduler ${scheduler} ${targetLag ? 'cannot have' : 'needs'} a target_lag`;
    throw config.error('scheduler', message, 'remove scheduler: target_lag alone decides it');
  }
  return {
    kind: 'dynamic_table',
    targetLag,
    warehouse: config.text('refresh_warehouse') ?? config.text('snowflake_warehouse'),
    refreshMode:
      config.choice('refresh_mode', ['AUTO', 'FULL', 'INCREMENTAL', 'ADAPTIVE']) ?? 'AUTO',
    initialize: config.choice('initialize', ['ON_CREATE', 'ON_SCHEDULE']) ?? 'ON_CREATE',
    onConfigurationChange:
      config.choice('on_configuration_change', ['apply', 'continue', 'fail']) ?? 'apply',
  };
}

/** In the largest whole unit, so that `60m` and `1 hour` are one definition. */
function targetLagOf(config: Config): string | undefined {
  const text = config.text('target_lag');
  if (text === undefined) return undefined;
  if (text.toUpperCase() === 'DOWNSTREAM') return 'DOWNSTREAM';
  const ms = parseDuration(text);
  if (ms === undefined)
    throw config.wrong('target_lag', "downstream or a duration such as '5 minutes'");
  if (ms < 60_000) throw config.wrong('target_lag', 'at least 1 minute');
  const [unit, unitMs] = LAG_UNITS.find(([, each]) => ms % each === 0) ?? ['second', 1000];
  const count = Math.ceil(ms / unitMs);
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}
