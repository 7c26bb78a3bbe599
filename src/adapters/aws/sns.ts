import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import type { Notifier } from '../../runner/ports/ports.js';
import { clientSettings } from './client.js';

/** Within SNS's 256 KiB, at three bytes a character. */
const TEXT_LENGTH_MAX = 80_000;

export function snsNotifier({ topicArn }: { topicArn: string }): Notifier {
  const client = new SNSClient(clientSettings(topicArn.split(':')[3]));
  return {
    async send({ subject, text }) {
      await client.send(
        new PublishCommand({
          TopicArn: topicArn,
          // SNS refuses the whole message for a subject that is long or has a line break.
          Subject:
            subject
              .replace(/[^ -~]+/g, ' ')
              .trim()
              .slice(0, 99) || 'Tidemark',
          Message: text.slice(0, TEXT_LENGTH_MAX),
        }),
      );
    },
  };
}
