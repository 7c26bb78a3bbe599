import type { Data } from '../../manifest/code.js';
import { isRecord } from '../../base/is-record.js';
import type { Input } from '../../manifest/manifest.js';
import { quoteName } from '../../sql-text/quoting.js';
import { own } from '../../render/lookup.js';
import type { Config } from './config.js';

/** The settings that models and sources share. */
export function inputSettings(
  config: Config,
  columns: Data | undefined,
  quoteColumns = false,
): Pick<Input, 'eventTime' | 'loadedAt' | 'tags'> {
  const time = config.text('event_time');
  const declared = time === undefined ? undefined : own(columns, time);
  const quoted = (isRecord(declared) ? declared.quote : undefined) ?? quoteColumns;
  const field = config.text('loaded_at_field');
  return {
    eventTime: time && quoted === true && !time.startsWith('"') ? quoteName(time) : time,
    loadedAt: field ? { field, overlapMs: config.durationMs('loaded_at_overlap') } : undefined,
    tags: [...new Set(config.texts('tags'))],
  };
}
