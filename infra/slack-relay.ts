import type { Code } from 'aws-cdk-lib/aws-lambda';
import { LambdaSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { AwsSettings, Settings } from '../src/manifest/settings.js';
import { listSlackSecrets } from '../src/runner/alerts/routes.js';
import type { Alerts } from './alerts.js';
import { handlerFunction } from './handler-function.js';
import { allowSecrets, serviceRole } from './roles.js';

export interface SlackRelayProps {
  readonly settings: Settings;
  readonly aws: AwsSettings;
  readonly code: Code;
  readonly alerts: Alerts;
  readonly deadLetters: IQueue;
}

/** Posts the alert topics' messages to Slack. Only its role can read the webhooks' addresses. */
export class SlackRelay extends Construct {
  constructor(scope: Construct, id: string, props: SlackRelayProps) {
    super(scope, id);
    const { settings, aws, code, alerts, deadLetters } = props;
    if (alerts.slackTopics.length === 0) return;
    const role = serviceRole(this, 'Role', 'lambda');
    const pipelines = settings.pipelines.map(({ name }) => name);
    allowSecrets(role, listSlackSecrets(settings, pipelines), settings.environment.aws?.secretKeys);
    const relay = handlerFunction(this, 'Slack', {
      code,
      aws,
      role,
      timeoutSeconds: 30,
      variables: {},
      deadLetters,
    });
    for (const topic of alerts.slackTopics) topic.addSubscription(new LambdaSubscription(relay));
  }
}
