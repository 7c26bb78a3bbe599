import picomatch from 'picomatch';
import type { IngestionRule } from '../../../manifest/settings.js';
import { envelopeId, fieldAt, listAt, textAt } from '../../../triggers/bus-event.js';

export const AWS_SERVICES = {
  glue: { source: 'aws.glue', type: 'Glue Job State Change' },
  s3: { source: 'aws.s3', type: 'Object Created' },
  appflow: { source: 'aws.appflow', type: 'AppFlow End Flow Run Report' },
  dms: { source: 'aws.dms', type: 'DMS Replication Task State Change' },
  step_functions: { source: 'aws.states', type: 'Step Functions Execution Status Change' },
} as const;

export type AwsRule = Extract<IngestionRule, { kind: keyof typeof AWS_SERVICES }>;

export const isAwsRule = (rule: IngestionRule): rule is AwsRule => rule.kind in AWS_SERVICES;

/** What each service's event calls a load that failed. One that a person stopped has not. */
export const FAILED_STATES = {
  glue: ['FAILED', 'TIMEOUT'],
  appflow: ['Execution Failed'],
  dms: ['REPLICATION_TASK_FAILED'],
  step_functions: ['FAILED', 'TIMED_OUT'],
} as const;

export const isResource = (arn: unknown, nameOrArn: string): boolean =>
  typeof arn === 'string' && (arn === nameOrArn || arn.endsWith(`:${nameOrArn}`));

/** S3's own notifications encode keys as a form does. Either spelling may match. */
function spellingsOf(key: string): string[] {
  try {
    return [key, decodeURIComponent(key.replaceAll('+', ' '))];
  } catch {
    return [key];
  }
}

/** The id of the load, if the event says that this rule's load succeeded. */
export function awsLoadId(rule: AwsRule, event: unknown): string | undefined {
  const { source, type } = AWS_SERVICES[rule.kind];
  if (textAt(event, 'source') !== source || textAt(event, 'detail-type') !== type) return undefined;
  const detail = fieldAt(event, 'detail');
  const field = (...path: string[]) => textAt(detail, ...path);
  const loadIf = (succeeded: boolean, id?: string) =>
    succeeded ? `${rule.kind}:${id ?? envelopeId(event)}` : undefined;
  switch (rule.kind) {
    case 'glue':
      return loadIf(
        field('jobName') === rule.job && field('state') === 'SUCCEEDED',
        field('jobRunId'),
      );
    case 's3': {
      const key = field('object', 'key') ?? '';
      const matches = picomatch(rule.key, { dot: true, nonegate: true, windows: false });
      // Not the ETag: every empty marker has the same one.
      const write =
        field('object', 'sequencer') ?? field('object', 'version-id') ?? field('request-id');
      return loadIf(
        field('bucket', 'name') === rule.bucket && spellingsOf(key).some((each) => matches(each)),
        write && `${rule.bucket}/${key}@${write}`,
      );
    }
    case 'appflow':
      return loadIf(
        field('flow-name') === rule.flow &&
          field('status') === 'Execution Successful' &&
          Number(field('num-of-record-failures') ?? 0) === 0,
        field('execution-id'),
      );
    case 'dms':
      // A task also stops when it fails, or when a person stops it.
      return loadIf(
        listAt(event, 'resources').some((arn) => isResource(arn, rule.task)) &&
          field('eventType') === 'REPLICATION_TASK_STOPPED' &&
          (field('detailMessage') ?? '').includes(rule.stopReason ?? 'FULL_LOAD_ONLY_FINISHED'),
      );
    case 'step_functions':
      return loadIf(
        isResource(field('stateMachineArn'), rule.stateMachine) && field('status') === 'SUCCEEDED',
        field('executionArn'),
      );
  }
}
