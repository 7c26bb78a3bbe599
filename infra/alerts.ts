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
import { type IKey, Key } from 'aws-cdk-lib/aws-kms';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import type { AlertTargets, Settings } from '../src/manifest/settings.js';
import { deploymentName } from '../src/runner/ports/deployment.js';
import { listAlertRoutes } from '../src/runner/alerts/routes.js';

export interface AlarmProps extends Partial<CreateAlarmOptions> {
  readonly metric: IMetric;
  /** What is wrong, for someone who was just woken. */
  readonly says: string;
  /** The anchor of a heading in docs/runbook.md. */
  readonly heading: string;
  /** The pipeline that it is about, whose own alerts hear it too. */
  readonly pipeline?: string;
}

/** The topic that hears of every failure, and the one way to add an alarm. */
export class Alerts extends Construct {
  readonly topic: ITopic;
  /** By pipeline: the topics that hear of it as well. */
  readonly pipelineTopics = new Map<string, ITopic[]>();
  /** Those whose messages go on to Slack. */
  readonly slackTopics: ITopic[] = [];
  private readonly key: IKey | undefined;
  readonly alarms: Alarm[] = [];
  private readonly settings: Settings;

  constructor(scope: Construct, id: string, settings: Settings) {
    super(scope, id);
    this.settings = settings;
    const { topic, key, ...targets } = settings.environment.alerts;
    this.key = key === undefined ? undefined : Key.fromKeyArn(this, 'Key', key);
    this.topic =
      topic === undefined ? this.ownTopic('Topic') : Topic.fromTopicArn(this, 'Topic', topic);
    this.subscribe(this.topic, targets);
    for (const { pipeline, topicName, topic: arn, ...own } of listAlertRoutes(settings)) {
      const made = topicName === undefined ? [] : [this.ownTopic(`Topic-${pipeline}`, topicName)];
      for (const each of made) this.subscribe(each, own);
      const given = arn === undefined ? [] : [Topic.fromTopicArn(this, `Given-${pipeline}`, arn)];
      this.pipelineTopics.set(pipeline, [...made, ...given]);
    }
  }

  private subscribe(topic: ITopic, { email, slack = [] }: AlertTargets): void {
    for (const address of new Set(email)) topic.addSubscription(new EmailSubscription(address));
    if (slack.length > 0) this.slackTopics.push(topic);
  }

  /** By default it is red while the metric is 1 or more, and no data is good news. */
  alarm(
    scope: Construct,
    id: string,
    { says, heading, pipeline = '', ...props }: AlarmProps,
  ): void {
    const runbook = this.settings.environment.alerts.runbook ?? 'docs/runbook.md';
    const alarm = new Alarm(scope, id, {
      alarmDescription: `${deploymentName(this.settings)}: ${says} See ${runbook}#${heading}`,
      comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...props,
    });
    for (const topic of [this.topic, ...(this.pipelineTopics.get(pipeline) ?? [])])
      alarm.addAlarmAction(new SnsAction(topic));
    this.alarms.push(alarm);
  }

  /** Encrypted only with a key of the user's: CloudWatch cannot publish through AWS's, and fails silently. */
  private ownTopic(id: string, topicName?: string): Topic {
    const topic = new Topic(this, id, { enforceSSL: true, topicName, masterKey: this.key });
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
