import { ArnFormat, Stack, Validations } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { Role } from 'aws-cdk-lib/aws-iam';
import type { Code, Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { AwsSettings, Settings } from '../src/manifest/settings.js';
import { deploymentName, modelMachineOf, VARIABLES } from '../src/runner/ports/deployment.js';
import { TIMEOUT_SECONDS } from '../src/runner/runs/state-machine.js';
import { handlerFunction } from './handler-function.js';
import { allow, allowSecrets, allowVpc, serviceRole } from './roles.js';

export interface HandlersProps {
  readonly settings: Settings;
  readonly aws: AwsSettings;
  readonly code: Code;
  readonly table: ITable;
  readonly bus: IEventBus;
  readonly topic: ITopic;
  readonly pipelineTopics: readonly ITopic[];
  readonly deadLetters: IQueue;
}

export const EVALUATOR_SECONDS = 60;
const ITEM_ACTIONS = ['GetItem', 'PutItem', 'UpdateItem', 'DeleteItem', 'Query'];

/** The four functions of the runner, and what each may do. */
export class Handlers extends Construct {
  readonly evaluator: LambdaFunction;
  readonly conductor: LambdaFunction;
  readonly worker: LambdaFunction;
  readonly sweeper: LambdaFunction;
  /** One role with a lasting name: the Snowflake user that submits a query must poll and cancel it. */
  readonly warehouseRole: Role;
  readonly evaluatorRole: Role;

  constructor(scope: Construct, id: string, props: HandlersProps) {
    super(scope, id);
    const { settings, aws, code, table, bus, topic, deadLetters } = props;
    const name = deploymentName(settings);
    // Written out, since the machine refers to the functions and they cannot refer back.
    const statesArn = (resource: string, resourceName: string) =>
      Stack.of(this).formatArn({
        service: 'states',
        resource,
        resourceName,
        arnFormat: ArnFormat.COLON_RESOURCE_NAME,
      });
    const machineArn = statesArn('stateMachine', name);

    const evaluatorRole = serviceRole(this, 'EvaluatorRole', 'lambda');
    const role = serviceRole(this, 'WarehouseRole', 'lambda', `${name}-${aws.region}`);
    for (const each of [evaluatorRole, role]) {
      allow(
        each,
        ITEM_ACTIONS.map((action) => `dynamodb:${action}`),
        [table.tableArn],
      );
      allow(each, ['states:StartExecution'], [machineArn]);
      allow(
        each,
        ['sns:Publish'],
        [topic, ...props.pipelineTopics].map(({ topicArn }) => topicArn),
      );
      const { key } = settings.environment.alerts;
      if (key !== undefined) allow(each, ['kms:GenerateDataKey', 'kms:Decrypt'], [key]);
    }
    allow(
      role,
      ['states:DescribeExecution', 'states:StopExecution'],
      [statesArn('execution', `${name}:*`)],
    );
    allow(role, ['states:SendTaskSuccess'], [machineArn]);
    allow(role, ['states:StartExecution'], [modelMachineOf(machineArn)]);
    allow(
      role,
      ['states:DescribeExecution'],
      [statesArn('execution', `${modelMachineOf(name)}:*`)],
    );
    Validations.of(role).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason:
        'Executions are named at run time. The wildcard covers only those of these two machines.',
    });
    allow(role, ['events:PutEvents'], [bus.eventBusArn]);
    const secret = settings.environment.snowflake?.secret;
    if (secret !== undefined) allowSecrets(role, [secret], aws.secretKeys);
    const lineageSecret = settings.environment.openLineage?.secret;
    if (lineageSecret !== undefined) allowSecrets(role, [lineageSecret], aws.secretKeys);
    if (aws.artifacts) {
      const { bucket, prefix } = aws.artifacts;
      allow(role, ['s3:PutObject'], [`arn:${Stack.of(this).partition}:s3:::${bucket}/${prefix}*`]);
    }
    if (aws.vpc) allowVpc(role);

    const variables = {
      [VARIABLES.table]: table.tableName,
      [VARIABLES.bus]: bus.eventBusName,
      [VARIABLES.stateMachine]: machineArn,
      [VARIABLES.topic]: topic.topicArn,
    };
    const shared = { code, aws, variables };
    const nearWarehouse = { ...shared, role, vpc: aws.vpc };
    this.warehouseRole = role;
    this.evaluatorRole = evaluatorRole;
    this.evaluator = handlerFunction(this, 'Evaluator', {
      ...shared,
      role: evaluatorRole,
      timeoutSeconds: EVALUATOR_SECONDS,
      deadLetters,
    });
    this.conductor = handlerFunction(this, 'Conductor', {
      ...nearWarehouse,
      timeoutSeconds: TIMEOUT_SECONDS.conductor,
      startsItself: true,
    });
    this.worker = handlerFunction(this, 'Worker', {
      ...nearWarehouse,
      timeoutSeconds: TIMEOUT_SECONDS.worker,
      startsItself: true,
    });
    this.sweeper = handlerFunction(this, 'Sweeper', {
      ...nearWarehouse,
      timeoutSeconds: 240,
      deadLetters,
    });
  }
}
