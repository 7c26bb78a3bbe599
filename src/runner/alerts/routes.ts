// A pipeline's own alerts add to the environment's, which hears of everything.
import { hash } from '../../base/hash.js';
import type { Settings } from '../../manifest/settings.js';
import { deploymentName } from '../ports/deployment.js';

/** Where a pipeline's alerts go besides. Whoever hears through the environment is left out. */
export interface AlertRoute {
  readonly pipeline: string;
  /** The name of the topic that the stack makes for `email` and `slack`, if there are any. */
  readonly topicName: string | undefined;
  readonly email: readonly string[];
  readonly slack: readonly string[];
  /** A topic of the user's own. */
  readonly topic: string | undefined;
}

export function listAlertRoutes(settings: Settings): AlertRoute[] {
  const shared = settings.environment.alerts;
  return settings.pipelines.flatMap(({ name, alerts }) => {
    if (!alerts) return [];
    const email = [...new Set(alerts.email)].filter((each) => !shared.email.includes(each));
    const slack = [...new Set(alerts.slack)].filter((each) => !shared.slack?.includes(each));
    const topicName = `${deploymentName(settings)}-${name.replaceAll('.', '-')}-${hash(name, 6)}`;
    return {
      pipeline: name,
      topicName: email.length + slack.length > 0 ? topicName : undefined,
      email,
      slack,
      topic: alerts.topic === shared.topic ? undefined : alerts.topic,
    };
  });
}

const routesOf = (settings: Settings, pipelines: readonly string[]) =>
  listAlertRoutes(settings).filter(({ pipeline }) => pipelines.includes(pipeline));

/** The ARNs of these pipelines' own topics. `stackArn` is that of any resource of the stack. */
export function listPipelineTopics(
  settings: Settings,
  pipelines: readonly string[],
  stackArn: string,
): string[] {
  const [, partition, , region, account] = stackArn.split(':');
  const arns = routesOf(settings, pipelines).flatMap(({ topicName, topic }) => [
    topicName && ['arn', partition, 'sns', region, account, topicName].join(':'),
    topic,
  ]);
  return [...new Set(arns.filter((arn) => arn !== undefined))];
}

/** The secrets of the Slack webhooks that hear of these pipelines. */
export const listSlackSecrets = (settings: Settings, pipelines: readonly string[]): string[] => [
  ...new Set([
    ...(settings.environment.alerts.slack ?? []),
    ...routesOf(settings, pipelines).flatMap(({ slack }) => slack),
  ]),
];
