import { Stack } from 'aws-cdk-lib';
import {
  Alarm,
  ComparisonOperator,
  type CreateAlarmOptions,
  type IMetric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import type { Settings } from '../src/manifest/settings.js';
import { deploymentName } from '../src/runner/ports/deployment.js';

export interface AlarmProps extends Partial<CreateAlarmOptions> {
  readonly metric: IMetric;
  /** What is wrong, for someone who was just woken. */
  readonly says: string;
  /** The anchor of a heading in docs/runbook.md. */
  readonly heading: string;
}

/** The topic that hears of every failure, and the one way to add an alarm. */
export class Alerts extends Construct {
  readonly topic: ITopic;
  readonly alarms: Alarm[] = [];
  private readonly settings: Settings;

  constructor(scope: Construct, id: string, settings: Settings) {
    super(scope, id);
    this.settings = settings;
    const { topic, email, key } = settings.environment.alerts;
    this.topic =
      topic === undefined ? this.ownTopic(key) : Topic.fromTopicArn(this, 'Topic', topic);
    for (const address of new Set(email))
      this.topic.addSubscription(new EmailSubscription(address));
  }

  /** By default it is red while the metric is 1 or more, and no data is good news. */
  alarm(scope: Construct, id: string, { says, heading, ...props }: AlarmProps): void {
    const runbook = this.settings.environment.alerts.runbook ?? 'docs/runbook.md';
    const alarm = new Alarm(scope, id, {
      alarmDescription: `${deploymentName(this.settings)}: ${says} See ${runbook}#${heading}`,
      comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...props,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    this.alarms.push(alarm);
  }

  /** Encrypted only with a key of the user's: CloudWatch cannot publish through AWS's, and fails silently. */
  private ownTopic(key: string | undefined): Topic {
    const masterKey = key === undefined ? undefined : Key.fromKeyArn(this, 'Key', key);
    const topic = new Topic(this, 'Topic', { enforceSSL: true, masterKey });
    // Any topic policy replaces the default one, which is what lets alarms publish.
    topic.addToResourcePolicy(
      new PolicyStatement({
        sid: 'AllowAlarms',
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      }),
    );
    return topic;
  }
}
