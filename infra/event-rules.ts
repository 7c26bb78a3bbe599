import { isDeepStrictEqual } from 'node:util';
import { Fn } from 'aws-cdk-lib';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { CfnRule, type IEventBus } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnPermission, type IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { Settings } from '../src/manifest/settings.js';
import { AWS_SERVICES } from '../src/runner/triggers/events/aws-services.js';
import { type EventPattern, eventPatterns } from '../src/runner/triggers/events/index.js';
import type { Alerts } from './alerts.js';
import type { Handlers } from './handlers.js';
import { objectQueue } from './object-queue.js';

export interface EventRulesProps {
  readonly settings: Settings;
  readonly bus: IEventBus;
  readonly machines: readonly IStateMachine[];
  readonly handlers: Handlers;
  readonly deadLetters: IQueue;
  readonly alerts: Alerts;
}

const DELIVERY_FAILURES = {
  FailedInvocations: 'EventBridge could not deliver an event.',
  InvocationsFailedToBeSentToDlq: 'EventBridge could neither deliver an event nor keep it.',
};

const EVENTS = 'events.amazonaws.com';

/** Loads go to the evaluator, and executions that did not end well go to the sweeper. */
export class EventRules extends Construct {
  constructor(scope: Construct, id: string, props: EventRulesProps) {
    super(scope, id);
    const { settings, bus, machines, handlers, deadLetters, alerts } = props;

    const hasObjects = settings.ingestion.some(({ kind }) => kind === 's3');
    const objects = hasObjects ? objectQueue(this, handlers, deadLetters) : undefined;
    const queued: CfnRule[] = [];
    const rule = (
      name: string,
      eventPattern: EventPattern,
      target: IFunction,
      eventBusName?: string,
    ) => {
      const queue = isDeepStrictEqual(eventPattern.source, [AWS_SERVICES.s3.source])
        ? objects
        : undefined;
      const created = new CfnRule(this, name, {
        eventBusName,
        eventPattern,
        targets: [
          {
            id: 'handler',
            arn: queue?.queueArn ?? target.functionArn,
            deadLetterConfig: { arn: deadLetters.queueArn },
          },
        ],
      });
      if (queue) {
        queued.push(created);
        return created;
      }
      new CfnPermission(this, `${name}Permission`, {
        action: 'lambda:InvokeFunction',
        functionName: target.functionArn,
        principal: EVENTS,
        sourceArn: created.attrArn,
      });
      return created;
    };

    const { environmentBus, defaultBus } = eventPatterns(settings);
    const { source, type } = AWS_SERVICES.step_functions;
    // No state runs after Stop. This event is quick but may be lost; the next sweep is certain.
    const closed = {
      source: [source],
      'detail-type': [type],
      detail: {
        stateMachineArn: machines.map(({ stateMachineArn }) => stateMachineArn),
        status: ['ABORTED', 'FAILED', 'TIMED_OUT'],
      },
    };
    const rules = [
      ...environmentBus.map((pattern, index) =>
        rule(`Own${index}`, pattern, handlers.evaluator, bus.eventBusName),
      ),
      ...defaultBus.map((pattern, index) => rule(`Service${index}`, pattern, handlers.evaluator)),
      rule('Closed', closed, handlers.sweeper),
    ];

    admit(rules, deadLetters);
    if (objects) admit(queued, objects);

    for (const each of rules) {
      // The Ref of a rule on a custom bus is `bus|name`, so the name is taken from the ARN.
      const dimensionsMap: Record<string, string> =
        each.eventBusName === undefined
          ? { RuleName: each.ref }
          : {
              EventBusName: each.eventBusName,
              RuleName: Fn.select(2, Fn.split('/', each.attrArn)),
            };
      for (const [metricName, says] of Object.entries(DELIVERY_FAILURES)) {
        alerts.alarm(this, each.node.id + metricName, {
          metric: new Metric({
            namespace: 'AWS/Events',
            metricName,
            dimensionsMap,
            statistic: 'Sum',
          }),
          says,
          heading: 'undelivered-events',
        });
      }
    }
    alerts.alarm(this, 'LoopAlarm', {
      metric: handlers.evaluator.metric('RecursiveInvocationsDropped', { statistic: 'Sum' }),
      says: 'Lambda dropped an event that it took for part of a loop.',
      heading: 'event-loop',
    });
  }
}

/** One statement for all, since a queue's policy takes only 20. */
function admit(rules: readonly CfnRule[], queue: IQueue): void {
  queue.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal(EVENTS)],
      actions: ['sqs:SendMessage'],
      resources: [queue.queueArn],
      conditions: { ArnEquals: { 'aws:SourceArn': rules.map(({ attrArn }) => attrArn) } },
    }),
  );
}
