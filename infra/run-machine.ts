import { Validations } from 'aws-cdk-lib';
import { DefinitionBody, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { Settings } from '../src/manifest/settings.js';
import { deploymentName, modelMachineOf } from '../src/runner/ports/deployment.js';
import { modelMachineDefinition, runMachineDefinition } from '../src/runner/runs/state-machine.js';
import type { Alerts } from './alerts.js';
import type { Handlers } from './handlers.js';
import { acknowledgeRoleDependency, allow, serviceRole } from './roles.js';

/** The machine that people and pipelines start, and the one that it starts for each model. */
export class RunMachine extends Construct {
  readonly machine: StateMachine;
  readonly modelMachine: StateMachine;

  constructor(
    scope: Construct,
    id: string,
    props: { settings: Settings; handlers: Handlers; alerts: Alerts },
  ) {
    super(scope, id);
    const { settings, handlers, alerts } = props;
    const [conductorArn, workerArn] = [handlers.conductor.functionArn, handlers.worker.functionArn];
    const role = serviceRole(this, 'Role', 'states');
    allow(role, ['lambda:InvokeFunction'], [conductorArn, workerArn]);
    const machine = (machineId: string, stateMachineName: string, definition: object) => {
      const created = new StateMachine(this, machineId, {
        stateMachineName,
        definitionBody: DefinitionBody.fromString(JSON.stringify(definition)),
        role,
      });
      acknowledgeRoleDependency(created);
      Validations.of(created).acknowledge(
        {
          id: 'AwsSolutions-SF1',
          reason: 'A Standard workflow keeps its own history for 90 days, and every task logs.',
        },
        {
          id: 'AwsSolutions-SF2',
          reason: 'The time goes in Snowflake, which X-Ray cannot see. Query tags trace it.',
        },
      );
      return created;
    };
    const name = deploymentName(settings);
    const functions = { conductorArn, workerArn };
    this.machine = machine('Machine', name, runMachineDefinition(functions));
    this.modelMachine = machine('Models', modelMachineOf(name), modelMachineDefinition(functions));
    alerts.alarm(this, 'Throttled', {
      metric: handlers.worker.metricThrottles(),
      evaluationPeriods: 2,
      says: "Workers wait for the account's Lambda concurrency, so runs are slow.",
      heading: 'throttled-workers',
    });
    // Step Functions' own counts, since a Lambda that was killed emits nothing.
    const heading = 'failed-run';
    alerts.alarm(this, 'Failed', {
      metric: this.machine.metricFailed(),
      says: 'A run failed.',
      heading,
    });
    alerts.alarm(this, 'TimedOut', {
      metric: this.machine.metricTimedOut(),
      says: 'A run timed out.',
      heading,
    });
  }
}
