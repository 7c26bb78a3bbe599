import type { Settings } from '../../manifest/settings.js';
import { METRIC_NAMESPACE, metricDimensions } from '../../runner/ports/deployment.js';
import { type MetricName, METRICS, type Metrics } from '../../runner/ports/metrics.js';

/** One bare JSON object a line. `console.log` would put a prefix before it, and hide the metrics. */
export const writeLogLine = (entry: object): void => {
  process.stdout.write(`${JSON.stringify(entry)}\n`);
};

/** Metrics as log lines in the embedded metric format, which cost no request and no permission. */
export function embeddedMetrics(settings: Settings, write = writeLogLine): Metrics {
  return {
    emit(values, pipeline) {
      // One value that is not a number would drop every metric on the line.
      const emitted = Object.entries(values).filter(([, value]) => Number.isFinite(value));
      if (emitted.length === 0) return;
      const dimensions = metricDimensions(settings, pipeline);
      // CloudWatch does not roll custom metrics up, so the whole deployment is a set of its own.
      const sets = [metricDimensions(settings), ...(pipeline === undefined ? [] : [dimensions])];
      write({
        _aws: {
          Timestamp: Date.now(),
          CloudWatchMetrics: [
            {
              Namespace: METRIC_NAMESPACE,
              Dimensions: sets.map((set) => Object.keys(set)),
              Metrics: emitted.map(([name]) => ({ Name: name, Unit: METRICS[name as MetricName] })),
            },
          ],
        },
        ...dimensions,
        ...Object.fromEntries(emitted),
      });
    },
  };
}
