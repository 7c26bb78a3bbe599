import { Annotations, CfnOutput, Duration, Stack, Token } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { EventBus, type IEventBus } from 'aws-cdk-lib/aws-events';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { InputError } from '../src/base/errors.js';
import type { AwsSettings } from '../src/manifest/settings.js';
import {
  awsOf,
  deploymentName,
  outputDescription,
  type Outputs,
} from '../src/runner/ports/deployment.js';
import { ASSET_UPDATED, RUN_FINISHED } from '../src/runner/triggers/events/index.js';
import { isWebhookRule } from '../src/runner/triggers/events/webhooks.js';
import { Alerts } from './alerts.js';
import { DeadLetters } from './dead-letters.js';
import { EventRules } from './event-rules.js';
import { Handlers } from './handlers.js';
import { Monitoring } from './monitoring.js';
import { applyPlatformSettings } from './platform.js';
import { projectCode } from './project-code.js';
import { RunMachine } from './run-machine.js';
import { Schedules } from './schedules.js';
import { SlackRelay } from './slack-relay.js';
import { stateTable } from './state-table.js';
import { WebhookEndpoint } from './webhook-endpoint.js';

export interface TidemarkProps {
  /** The folder that holds `tidemark.yml` and the models. */
  readonly project: string;
  /** One of its environments, with `aws` and `snowflake` settings. */
  readonly environment: string;
  /** Ids, which may be tokens, in place of the environment's `aws.vpc`. */
  readonly vpc?: {
    readonly subnets: readonly string[];
    readonly securityGroups: readonly string[];
  };
}

const ARCHIVE_DAYS = 14;

/** One environment of one project. The project is compiled as the construct is made. */
export class Tidemark extends Construct {
  /** Where loaders put `Asset Updated`, and where `Run Finished` appears. */
  readonly bus: IEventBus;
  readonly table: ITable;
  readonly stateMachine: IStateMachine;
  readonly topic: ITopic;
  /** The role that Snowflake's service user must trust. */
  readonly warehouseRole: IRole;
  /** Present when an ingestion rule comes by HTTP. */
  readonly webhookUrl: string | undefined;

  constructor(scope: Construct, id: string, props: TidemarkProps) {
    super(scope, id);
    const { code, manifest: settings, warnings } = projectCode(this, props);
    for (const warning of warnings) Annotations.of(this).addWarning(warning);
    const written = awsOf(settings);
    checkPlace(Stack.of(this), props.environment, written);
    const aws = { ...written, vpc: props.vpc ?? written.vpc };
    const name = deploymentName(settings);

    const alerts = new Alerts(this, 'Alerts', settings);
    const deadLetters = new DeadLetters(this, 'DeadLetters', alerts).queue;
    const table = stateTable(this, 'State');
    const bus = new EventBus(this, 'Bus', { eventBusName: name });
    if (aws.archiveDays !== 0) {
      bus.archive('Archive', {
        archiveName: name,
        eventPattern: { detailType: [ASSET_UPDATED, RUN_FINISHED] },
        retention: Duration.days(aws.archiveDays ?? ARCHIVE_DAYS),
      });
    }
    const handlers = new Handlers(this, 'Handlers', {
      settings,
      aws,
      code,
      table,
      bus,
      topic: alerts.topic,
      pipelineTopics: [...alerts.pipelineTopics.values()].flat(),
      deadLetters,
    });
    const { machine, modelMachine } = new RunMachine(this, 'Runs', { settings, handlers, alerts });
    new EventRules(this, 'Rules', {
      settings,
      bus,
      machines: [machine, modelMachine],
      handlers,
      deadLetters,
      alerts,
    });
    new Schedules(this, 'Schedules', {
      settings,
      sweeper: handlers.sweeper,
      deadLetters,
    }).node.addDependency(machine);
    const rules = settings.ingestion.filter(isWebhookRule);
    this.webhookUrl =
      rules.length > 0
        ? new WebhookEndpoint(this, 'Webhook', { name, rules, aws, code, bus, alerts }).url
        : undefined;
    new SlackRelay(this, 'Slack', { settings, aws, code, alerts, deadLetters });
    new Monitoring(this, 'Monitoring', { settings, machine, alerts });
    applyPlatformSettings(this, aws, bus);

    this.bus = bus;
    this.table = table;
    this.stateMachine = machine;
    this.topic = alerts.topic;
    this.warehouseRole = handlers.warehouseRole;

    const forCli: Outputs = {
      Bus: bus.eventBusName,
      Table: table.tableName,
      StateMachine: machine.stateMachineArn,
      Evaluator: handlers.evaluator.functionName,
      Sweeper: handlers.sweeper.functionName,
      Version: settings.version,
    };
    const forPeople = {
      Topic: alerts.topic.topicArn,
      WarehouseRole: this.warehouseRole.roleArn,
      DeadLetters: deadLetters.queueUrl,
      WebhookUrl: this.webhookUrl,
    };
    for (const [output, value] of Object.entries({ ...forCli, ...forPeople })) {
      if (value === undefined) continue;
      new CfnOutput(this, `${output}Output`, {
        value,
        description: outputDescription(settings, output),
      });
    }
  }
}

function checkPlace(stack: Stack, environment: string, aws: AwsSettings): void {
  for (const key of ['account', 'region'] as const) {
    if (Token.isUnresolved(stack[key]) || stack[key] === aws[key]) continue;
    throw new InputError(
      `environment "${environment}" has the ${key} ${aws[key]}, and its stack has ${stack[key]}`,
      {
        hint: 'make them agree: the CLI looks for the stack where tidemark.yml says it is',
      },
    );
  }
}
