import type { IngestionRule, Settings } from '../../../manifest/settings.js';
import { canonicalAsset } from '../../../triggers/assets.js';
import { boundedId, envelopeId, fieldAt, textAt } from '../../../triggers/bus-event.js';
import { ASSET_UPDATED } from './asset-updated.js';
import { AWS_SERVICES, FAILED_STATES, isAwsRule, isResource } from './aws-services.js';
import { isWebhookRule, listLineageAssets } from './webhooks.js';

/** A load that its loader says has failed. */
export interface FailedLoad {
  /** Canonical. */
  readonly asset: string;
  /** Identifies the load: a resend has the same id. */
  readonly id: string;
}

/** The failed loads that a bus event, or the body of a webhook request, reports. */
export function findFailedLoads(
  { ingestion, pipelines }: Pick<Settings, 'ingestion' | 'pipelines'>,
  event: unknown,
): FailedLoad[] {
  const type = textAt(event, 'detail-type');
  if (type === ASSET_UPDATED) {
    const [asset, id, status] = ['asset', 'id', 'status'].map((key) =>
      textAt(event, 'detail', key),
    );
    if (asset === undefined || status?.toLowerCase() !== 'failed') return [];
    return [{ asset: canonicalAsset(asset), id: boundedId(id ?? envelopeId(event)) }];
  }
  return ingestion.flatMap((rule) => {
    const isItsEvent = isAwsRule(rule)
      ? type === AWS_SERVICES[rule.kind].type &&
        textAt(event, 'source') === AWS_SERVICES[rule.kind].source
      : isWebhookRule(rule) && type === undefined;
    const id = isItsEvent ? readFailure(rule, event) : undefined;
    if (id === undefined) return [];
    const assets =
      rule.kind === 'openlineage' ? listLineageAssets(rule, event, pipelines) : rule.assets;
    return assets.map((asset) => ({ asset, id: boundedId(`${rule.kind}:${id}`) }));
  });
}

/** The id of the load, if the event says that this rule's load failed. */
function readFailure(rule: IngestionRule, event: unknown): string | undefined {
  const field = (...path: string[]) => textAt(event, ...path);
  const idIf = (failed: boolean, ...path: string[]) =>
    failed ? (field(...path) ?? envelopeId(event)) : undefined;
  const isIn = (states: readonly string[], key: string) =>
    states.includes(field('detail', key) ?? '');
  switch (rule.kind) {
    case 'glue': {
      const isOurs = field('detail', 'jobName') === rule.job;
      return idIf(isOurs && isIn(FAILED_STATES.glue, 'state'), 'detail', 'jobRunId');
    }
    case 'appflow': {
      const failed =
        isIn(FAILED_STATES.appflow, 'status') ||
        Number(field('detail', 'num-of-record-failures') ?? 0) > 0;
      return idIf(field('detail', 'flow-name') === rule.flow && failed, 'detail', 'execution-id');
    }
    case 'dms': {
      const isOurs = [fieldAt(event, 'resources')].flat().some((arn) => isResource(arn, rule.task));
      return idIf(isOurs && isIn(FAILED_STATES.dms, 'eventType'), 'id');
    }
    case 'step_functions': {
      const isOurs = isResource(field('detail', 'stateMachineArn'), rule.stateMachine);
      return idIf(isOurs && isIn(FAILED_STATES.step_functions, 'status'), 'detail', 'executionArn');
    }
    case 'fivetran': {
      const isOurs = [field('connector_id'), field('connection_id')].includes(rule.connector);
      const failed =
        field('event') === 'sync_end' && field('data', 'status')?.startsWith('FAILURE');
      return idIf(isOurs && failed === true, 'sync_id');
    }
    case 'airbyte': {
      const names = ['id', 'name'].map((key) => field('data', 'connection', key));
      const failed = fieldAt(event, 'data', 'success') === false;
      return idIf(names.includes(rule.connection) && failed, 'data', 'jobId');
    }
    case 'openlineage':
      return idIf(field('eventType') === 'FAIL', 'run', 'runId');
    case 's3':
    case 'snowpipe':
      return undefined;
  }
}
