import { InputError, TransientError } from '../../base/errors.js';

const TIMEOUT_MS = 10_000;
/** Slack splits a longer message. */
const TEXT_LENGTH_MAX = 3500;
const ADDRESS = /^(https:\/\/[^\s/@]+|http:\/\/127\.0\.0\.1:\d+)\/\S*$/;

/** So that no error message can mention a channel, make a link or end its block. */
const escaped = (text: string): string =>
  text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('`', "'");

/** The end of an alert says what to type, so it is the middle that goes. */
const shortened = (text: string): string =>
  text.length > TEXT_LENGTH_MAX
    ? `${text.slice(0, TEXT_LENGTH_MAX - 1000)}\n…\n${text.slice(-1000)}`
    : text;

/** Posts to an incoming webhook. Its address is a secret, so errors call it `name` and have no cause. */
export async function postToSlack(
  { name, address }: { readonly name: string; readonly address: string },
  { subject, text }: { readonly subject: string; readonly text: string },
): Promise<void> {
  if (!ADDRESS.test(address.trim())) {
    throw new InputError(`${name} does not hold the address of a Slack webhook`, {
      hint: 'make its whole text the https:// address',
    });
  }
  const response = await fetch(address.trim(), {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      text: `*${escaped(subject)}*\n\`\`\`${escaped(shortened(text))}\`\`\``,
    }),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (response?.ok) return;
  const answer = response ? `answered ${response.status}` : 'did not answer';
  throw new TransientError(`the Slack webhook in ${name} ${answer}`);
}
