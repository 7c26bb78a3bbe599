import { createInterface } from 'node:readline';
import { InputError } from '../../base/errors.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { counted, printable } from './print.js';

const NAMES_SHOWN_MAX = 10;

export interface Terminal {
  readonly input: NodeJS.ReadableStream & { readonly isTTY?: boolean };
  readonly output: NodeJS.WritableStream & { readonly isTTY?: boolean };
}

/** Whether to go on with a full refresh. Only a deployed environment asks, and only "yes" agrees. */
export async function confirmFullRefresh(
  { environment }: Pick<Manifest, 'environment'>,
  models: readonly Model[],
  terminal = ownTerminal(),
): Promise<boolean> {
  if (!environment.aws) return true;
  if (!isInteractive(terminal)) {
    throw new InputError(
      `a full refresh of "${environment.name}" asks first, and there is no terminal to ask on`,
      {
        hint: 'add --yes to go on, or see what it would do with tidemark plan',
      },
    );
  }
  const names = models
    .slice(0, NAMES_SHOWN_MAX)
    .map(({ name }) => name)
    .join(', ');
  const more =
    models.length > NAMES_SHOWN_MAX ? ` and ${models.length - NAMES_SHOWN_MAX} more` : '';
  const warning = [
    `This rebuilds ${counted(models.length, 'model')} in "${environment.name}" from nothing: ${names}${more}.`,
    'Rows that their sources no longer hold will be lost.',
  ];
  return askOnTerminal(warning, terminal);
}

const ownTerminal = (): Terminal => ({ input: process.stdin, output: process.stderr });

const isInteractive = ({ input, output }: Terminal): boolean =>
  input.isTTY === true && output.isTTY === true;

/** Only "yes" agrees, and with no terminal nothing does. */
export async function askOnTerminal(
  warning: readonly string[],
  terminal = ownTerminal(),
): Promise<boolean> {
  if (!isInteractive(terminal)) return false;
  const { input, output } = terminal;
  for (const line of warning) output.write(`${printable(line)}\n`);
  const lines = createInterface({ input, output });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D both close it.
    lines.on('close', () => {
      resolve('');
    });
    lines.question('Go on? [y/N] ', resolve);
  });
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
