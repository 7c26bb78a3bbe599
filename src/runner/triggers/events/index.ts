import type { AssetUpdate } from '../../../triggers/assets.js';
import { InputError, nearest } from '../../../base/errors.js';
import { nestsPast } from '../../../base/nesting.js';
import type { Settings } from '../../../manifest/settings.js';
import { parseInstant } from '../../../time/time-text.js';
import { ASSET_UPDATED, readAssetUpdated } from './asset-updated.js';
import { awsLoadId, isAwsRule } from './aws-services.js';
import { boundedId, textAt } from '../../../triggers/bus-event.js';
import { isWebhookBody, isWebhookRule, webhookUpdates } from './webhooks.js';

export { ASSET_UPDATED, assetUpdatedEvent } from './asset-updated.js';
export { type BusEvent, RUN_FINISHED, runFinishedEvent } from '../../../triggers/bus-event.js';
export { findFailedLoads } from './failed-loads.js';
export { type EventPattern, eventPatterns, matchesPattern } from './patterns.js';

const LEVELS_MAX = 100;

/**
 * The successful loads that a bus event, or the body of a webhook request, reports. A malformed
 * event of our own throws; another service's event that maps to no asset gives none.
 */
export function updatesIn(
  settings: Pick<Settings, 'ingestion' | 'pipelines'>,
  event: unknown,
): AssetUpdate[] {
  if (nestsPast(event, LEVELS_MAX)) {
    const hint = 'send only asset, id, status, start and end';
    throw new InputError(`the event nests deeper than the limit of ${LEVELS_MAX} levels`, { hint });
  }
  const type = textAt(event, 'detail-type');
  if (type === ASSET_UPDATED) return readAssetUpdated(event);
  if (type !== undefined && nearest(type, [ASSET_UPDATED])) {
    const hint = `did you mean "${ASSET_UPDATED}"?`;
    throw new InputError(`the event's detail-type cannot be ${JSON.stringify(type)}`, { hint });
  }
  if (type === undefined && !isWebhookBody(event)) {
    throw new InputError('the event has no detail-type', {
      hint: `send {"source": "my.loader", "detail-type": "${ASSET_UPDATED}", "detail": {"asset": "NAME"}}`,
    });
  }
  const atMs = parseInstant(textAt(event, 'time') ?? '');
  const updates = settings.ingestion.flatMap((rule): AssetUpdate[] => {
    if (isWebhookRule(rule))
      return type === undefined ? webhookUpdates(rule, event, settings.pipelines) : [];
    const id = isAwsRule(rule) ? awsLoadId(rule, event) : undefined;
    return id === undefined ? [] : rule.assets.map((asset) => ({ asset, id: boundedId(id), atMs }));
  });
  return [...new Map(updates.map((update) => [update.asset, update])).values()];
}
