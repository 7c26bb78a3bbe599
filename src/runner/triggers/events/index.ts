import type { AssetUpdate } from '../../../triggers/assets.js';
import { InputError } from '../../../base/errors.js';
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

/**
 * The successful loads that a bus event, or the body of a webhook request, reports. A malformed
 * event of our own throws; another service's event that maps to no asset gives none.
 */
export function updatesIn(
  settings: Pick<Settings, 'ingestion' | 'pipelines'>,
  event: unknown,
): AssetUpdate[] {
  const type = textAt(event, 'detail-type');
  if (type === ASSET_UPDATED) return readAssetUpdated(event);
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
