import { Duration } from 'aws-cdk-lib';
import { EventSourceMapping } from 'aws-cdk-lib/aws-lambda';
import { type IQueue, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { EVALUATOR_SECONDS, type Handlers } from './handlers.js';
import { allow } from './roles.js';

/**
 * S3 can report thousands of objects at once. They wait here for two evaluators at most, which record
 * a batch in one write, so a burst neither fights over its asset's item nor uses up Lambda's quota.
 */
export function objectQueue(scope: Construct, handlers: Handlers, deadLetters: IQueue): Queue {
  const queue = new Queue(scope, 'Objects', {
    visibilityTimeout: Duration.seconds(6 * EVALUATOR_SECONDS),
    retentionPeriod: Duration.days(14),
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: 5 },
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
  });
  allow(
    handlers.evaluatorRole,
    ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'],
    [queue.queueArn],
  );
  new EventSourceMapping(scope, 'ObjectBatches', {
    target: handlers.evaluator,
    eventSourceArn: queue.queueArn,
    batchSize: 200,
    maxBatchingWindow: Duration.seconds(1),
    maxConcurrency: 2,
  });
  return queue;
}
