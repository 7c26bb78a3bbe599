import { randomUUID } from 'node:crypto';
import { ASSET_UPDATED, readAssetUpdated } from './runner/triggers/events/asset-updated.js';

export interface AssetUpdateInput {
  /** The name or ARN of the environment's bus, which `cdk deploy` prints. */
  readonly bus: string;
  readonly asset: string;
  /** Identifies the load, so that a resend counts once. Without it, every call counts. */
  readonly id?: string | undefined;
  readonly status?: 'succeeded' | 'failed' | undefined;
  /** With `end`, the half-open range of event time that changed. */
  readonly start?: Date | string | undefined;
  readonly end?: Date | string | undefined;
  readonly source?: string | undefined;
  /** By default the region in the bus's ARN, or else the AWS SDK's. */
  readonly region?: string | undefined;
}

/** Tells an environment that a load has finished. Rejects an event that Tidemark would refuse. */
export async function emitAssetUpdate(update: AssetUpdateInput): Promise<{ id: string }> {
  const { bus, asset, id = randomUUID(), status, source = 'tidemark.loader' } = update;
  const text = (time: Date | string | undefined) =>
    time instanceof Date ? time.toISOString() : time;
  const detail = { asset, id, status, start: text(update.start), end: text(update.end) };
  const event = { source, 'detail-type': ASSET_UPDATED, detail };
  readAssetUpdated(event);
  const { eventBridgeBus } = await import('./adapters/aws/eventbridge.js');
  await eventBridgeBus({ bus, region: update.region ?? bus.split(':')[3] }).publish([event]);
  return { id };
}
