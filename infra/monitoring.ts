import { Duration } from 'aws-cdk-lib';
import {
  AlarmStatusWidget,
  ComparisonOperator,
  Dashboard,
  GraphWidget,
  type IMetric,
  Metric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { Settings } from '../src/manifest/settings.js';
import {
  deploymentName,
  METRIC_NAMESPACE,
  metricDimensions,
} from '../src/runner/ports/deployment.js';
import { type MetricName, NO_PIPELINE } from '../src/runner/ports/metrics.js';
import type { Alerts } from './alerts.js';
import { sweepMinutes } from './schedules.js';

const WIDGET_ALARMS_MAX = 100;

/** Alarms on the handlers' own metrics, and the dashboard. It lists every alarm, so it comes last. */
export class Monitoring extends Construct {
  constructor(
    scope: Construct,
    id: string,
    props: { settings: Settings; machine: IStateMachine; alerts: Alerts },
  ) {
    super(scope, id);
    const { settings, machine, alerts } = props;
    const metric = (metricName: MetricName, statistic: string, pipeline?: string) =>
      new Metric({
        namespace: METRIC_NAMESPACE,
        metricName,
        statistic,
        dimensionsMap: metricDimensions(settings, pipeline),
      });
    const everySweep = { period: Duration.minutes(sweepMinutes(settings)) };
    const failed = (pipeline: string) =>
      metric('ModelsFailed', 'Sum', pipeline).with({ period: Duration.minutes(1) });

    alerts.alarm(this, 'FailedManual', {
      metric: failed(NO_PIPELINE),
      says: 'A model failed in a run that a person started.',
      heading: 'failed-model',
    });
    for (const { name, deadlineMs, verify } of settings.pipelines) {
      alerts.alarm(this, `Failed-${name}`, {
        pipeline: name,
        metric: failed(name),
        says: `A model of pipeline ${name} failed.`,
        heading: 'failed-model',
      });
      if (deadlineMs !== undefined) {
        alerts.alarm(this, `Deadline-${name}`, {
          pipeline: name,
          metric: metric('DeadlineMissed', 'Maximum', name).with(everySweep),
          // A period that no sweep fell in says nothing either way.
          treatMissingData: TreatMissingData.IGNORE,
          says: `Pipeline ${name} has not succeeded within its deadline.`,
          heading: 'missed-deadline',
        });
      }
      if (verify) {
        alerts.alarm(this, `Drift-${name}`, {
          pipeline: name,
          metric: metric('ModelsDrifted', 'Sum', name),
          says: `Pipeline ${name} found a table that differs from its recomputation.`,
          heading: 'drift',
        });
      }
    }
    alerts.alarm(this, 'SuspectModels', {
      metric: metric('ModelsSuspect', 'Maximum').with({ period: Duration.minutes(1) }),
      // Only the end of a run counts them, and a doubt lasts until it is settled.
      treatMissingData: TreatMissingData.IGNORE,
      says: 'A table is suspect: a change was not applied to it.',
      heading: 'suspect-model',
    });
    alerts.alarm(this, 'RefusedReports', {
      metric: metric('ReportsRefused', 'Sum'),
      says: "A run's message or event was refused, so you may not hear of its failure.",
      heading: 'refused-reports',
    });
    alerts.alarm(this, 'SilentSweeper', {
      metric: metric('Sweeps', 'Sum').with(everySweep),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 3,
      treatMissingData: TreatMissingData.BREACHING,
      says: 'The sweeper has stopped, and with it cron, deadlines and recovery.',
      heading: 'silent-sweeper',
    });

    const names = settings.pipelines.map(({ name }) => name);
    const each = (name: MetricName, statistic: string, pipelines = [...names, NO_PIPELINE]) =>
      pipelines.map((label) => metric(name, statistic, label).with({ label }));
    const graph = (title: string, left: IMetric[]) => new GraphWidget({ title, left, width: 8 });
    new Dashboard(this, 'Dashboard', {
      dashboardName: `${deploymentName(settings)}-${settings.environment.aws?.region ?? ''}`,
      widgets: [
        [
          new AlarmStatusWidget({
            title: 'Alarms',
            alarms: alerts.alarms.slice(-WIDGET_ALARMS_MAX),
            width: 24,
            height: 4,
          }),
        ],
        [
          graph('Runs', [metric('RunsSucceeded', 'Sum'), metric('RunsFailed', 'Sum')]),
          graph('Failed and suspect models', [
            ...each('ModelsFailed', 'Sum'),
            metric('ModelsSuspect', 'Maximum'),
          ]),
          graph('Executions that did not succeed', [
            machine.metricFailed(),
            machine.metricTimedOut(),
            machine.metricAborted(),
          ]),
        ],
        [
          graph('Run duration', each('RunDuration', 'Maximum')),
          graph('Rows written', each('RowsWritten', 'Sum')),
          ...(names.length > 0
            ? [graph('Freshness: time since the last success', each('Staleness', 'Maximum', names))]
            : []),
        ],
      ],
    });
  }
}
