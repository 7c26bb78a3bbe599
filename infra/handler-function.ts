import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import type { Role } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  type CfnFunction,
  type Code,
  Function as LambdaFunction,
  RecursiveLoop,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { SqsDestination } from 'aws-cdk-lib/aws-lambda-destinations';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { AwsSettings } from '../src/manifest/settings.js';
import { acknowledgeRoleDependency } from './roles.js';

const RETENTIONS = new Map<unknown, RetentionDays>(
  Object.values(RetentionDays)
    .filter((days) => typeof days === 'number')
    .map((days) => [days, days]),
);

export interface HandlerProps {
  readonly code: Code;
  readonly aws: AwsSettings;
  readonly role: Role;
  readonly timeoutSeconds: number;
  readonly variables: Readonly<Record<string, string>>;
  readonly vpc?: AwsSettings['vpc'];
  /** For one that is invoked asynchronously: a rule's own queue covers delivery, and not a throw. */
  readonly deadLetters?: IQueue;
  /** It starts executions that call it again, in chains that Lambda must not take for a loop. */
  readonly startsItself?: boolean;
}

export const logGroup = (scope: Construct, id: string, aws: AwsSettings): LogGroup =>
  new LogGroup(scope, id, {
    retention: RETENTIONS.get(aws.logRetentionDays) ?? RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });

/** The Lambda that runs `functions/entries/<id in lower case>.ts`. */
export function handlerFunction(scope: Construct, id: string, props: HandlerProps): LambdaFunction {
  const logs = logGroup(scope, `${id}Logs`, props.aws);
  logs.grantWrite(props.role);
  const handler = new LambdaFunction(scope, id, {
    code: props.code,
    handler: `${id.toLowerCase()}.handler`,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    memorySize: 1024,
    timeout: Duration.seconds(props.timeoutSeconds),
    role: props.role,
    logGroup: logs,
    recursiveLoop: props.startsItself ? RecursiveLoop.ALLOW : undefined,
    onFailure: props.deadLetters && new SqsDestination(props.deadLetters),
    environment: {
      ...props.variables,
      // Without these the Snowflake driver probes metadata addresses and loads native code.
      SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
      SNOWFLAKE_DISABLE_MINICORE: 'true',
    },
  });
  acknowledgeRoleDependency(handler);
  Validations.of(handler).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'The handlers are tested on Node 24, which Lambda supports until April 2028.',
  });
  if (props.vpc) {
    // By id, so that synthesis needs no lookup and no credentials.
    (handler.node.defaultChild as CfnFunction).vpcConfig = {
      subnetIds: [...props.vpc.subnets],
      securityGroupIds: [...props.vpc.securityGroups],
    };
  }
  return handler;
}
