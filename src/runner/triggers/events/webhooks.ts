import { type AssetUpdate, awaitedAssets, canonicalAsset } from '../../../triggers/assets.js';
import type { IngestionRule, Pipeline } from '../../../manifest/settings.js';
import { parseInstant } from '../../../time/time-text.js';
import { boundedId, envelopeId, fieldAt, listAt, textAt } from '../../../triggers/bus-event.js';

export type WebhookRule = Extract<IngestionRule, { secret: string }>;

export const isWebhookRule = (rule: IngestionRule): rule is WebhookRule => 'secret' in rule;

/** Whether this is the body of a Fivetran, Airbyte or OpenLineage request, and not a bus event. */
export const isWebhookBody = (body: unknown): boolean =>
  [['event'], ['data'], ['blocks'], ['run', 'runId']].some(
    (path) => fieldAt(body, ...path) !== undefined,
  );

export function webhookUpdates(
  rule: WebhookRule,
  body: unknown,
  pipelines: readonly Pipeline[],
): AssetUpdate[] {
  const field = (...path: string[]) => textAt(body, ...path);
  const updates = (assets: readonly string[], id: string, time: string | undefined) =>
    assets.map((asset) => ({
      asset,
      id: boundedId(`${rule.kind}:${id}`),
      atMs: parseInstant(time ?? ''),
    }));
  switch (rule.kind) {
    case 'fivetran': {
      const isOurs = [field('connector_id'), field('connection_id')].includes(rule.connector);
      if (!isOurs || field('event') !== 'sync_end' || field('data', 'status') !== 'SUCCESSFUL')
        return [];
      return updates(
        rule.assets,
        `${rule.connector}:${field('sync_id') ?? envelopeId(body)}`,
        field('created'),
      );
    }
    case 'airbyte': {
      const isOurs = ['id', 'name'].some(
        (key) => field('data', 'connection', key) === rule.connection,
      );
      if (!isOurs || fieldAt(body, 'data', 'success') !== true) return [];
      return updates(
        rule.assets,
        `${rule.connection}:${field('data', 'jobId') ?? envelopeId(body)}`,
        field('data', 'finishedAt'),
      );
    }
    case 'openlineage': {
      if (field('eventType') !== 'COMPLETE') return [];
      return updates(
        listLineageAssets(rule, body, pipelines),
        field('run', 'runId') ?? envelopeId(body),
        field('eventTime'),
      );
    }
  }
}

/** The assets among an OpenLineage event's outputs that the rule speaks for. */
export function listLineageAssets(
  rule: WebhookRule,
  body: unknown,
  pipelines: readonly Pipeline[],
): string[] {
  const outputs = new Set(listAt(body, 'outputs').flatMap(namesOfDataset));
  const wanted = rule.assets.length > 0 ? rule.assets : awaitedAssets(pipelines);
  return wanted.filter((asset) => outputs.has(asset));
}

/** OpenLineage names a Snowflake table by account and `DB.SCHEMA.TABLE`; an asset has no account. */
function namesOfDataset(dataset: unknown): string[] {
  const [namespace = '', name = ''] = [textAt(dataset, 'namespace'), textAt(dataset, 'name')];
  const table = /^snowflake:\/\//i.test(namespace)
    ? [`snowflake://${name.replaceAll('"', '').replaceAll('.', '/')}`]
    : [];
  return [...table, `${namespace.replace(/\/$/, '')}/${name.replace(/^\//, '')}`, name].map(
    canonicalAsset,
  );
}
