import { postToSlack } from '../adapters/slack/webhook.js';
import { explain } from '../base/errors.js';
import { listSlackSecrets } from '../runner/alerts/routes.js';
import type { Notifier, Ports } from '../runner/ports/ports.js';

/** Stands for Secrets Manager: `hooks/slack` is read from `TIDEMARK_SECRET_HOOKS_SLACK`. */
const variableFor = (secret: string): string =>
  `TIDEMARK_SECRET_${secret.toUpperCase().replace(/[^A-Z0-9]+/g, '_')}`;

/** The command's own output tells its user. Slack hears too where the shell has the webhook's address. */
export const localNotifier = ({ manifest, log }: Pick<Ports, 'manifest' | 'log'>): Notifier => ({
  async send(message) {
    for (const name of listSlackSecrets(manifest, message.pipelines ?? []).map(variableFor)) {
      const address = process.env[name];
      if (address) {
        await postToSlack({ name, address }, message).catch((error: unknown) => {
          log({ event: 'notice', level: 'warn', text: explain(error) });
        });
      } else {
        log({ event: 'notice', level: 'info', text: `Slack is not told, as ${name} is not set` });
      }
    }
  },
});
