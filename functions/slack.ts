import { postToSlack } from '../src/adapters/slack/webhook.js';
import type { Settings } from '../src/manifest/settings.js';
import { listAlertRoutes } from '../src/runner/alerts/routes.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { textAt } from '../src/triggers/bus-event.js';
import { lambdaHandler } from './middleware.js';

export interface SlackPorts extends Pick<Ports, 'log'> {
  readonly manifest: Settings;
  readonly readSecret: (id: string) => Promise<string>;
}

interface Notification {
  readonly TopicArn: string;
  readonly Subject?: string | null;
  readonly Message: string;
}

/** Passes what the alert topics hear on to Slack. One webhook's fault keeps no other from being told. */
export const createHandler = (ports: SlackPorts) =>
  lambdaHandler(
    ports,
    'Slack relay',
    async ({ Records }: { readonly Records: readonly { readonly Sns: Notification }[] }) => {
      const posts = Records.flatMap(({ Sns }) =>
        findSecrets(ports.manifest, Sns.TopicArn).map(async (secret) =>
          postToSlack(
            { name: `the secret ${secret}`, address: await ports.readSecret(secret) },
            { subject: Sns.Subject ?? 'Tidemark', text: describeAlarm(Sns.Message) ?? Sns.Message },
          ),
        ),
      );
      await Promise.allSettled(posts);
      await Promise.all(posts);
    },
  );

function findSecrets(settings: Settings, topicArn: string): readonly string[] {
  const route = listAlertRoutes(settings).find(
    ({ topicName }) => topicName === topicArn.split(':').at(-1),
  );
  return route?.slack ?? settings.environment.alerts.slack ?? [];
}

/** CloudWatch sends an alarm as JSON. */
function describeAlarm(message: string): string | undefined {
  try {
    return textAt(JSON.parse(message), 'AlarmDescription');
  } catch {
    return undefined;
  }
}
