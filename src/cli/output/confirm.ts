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
  terminal?: Terminal,
): Promise<boolean> {
  if (!environment.aws) return true;
  const { input, output } = terminal ?? { input: process.stdin, output: process.stderr };
  if (!input.isTTY || !output.isTTY) {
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
  output.write(
    `${printable(`This rebuilds ${counted(models.length, 'model')} in "${environment.name}" from nothing: ${names}${more}.`)}\n`,
  );
  output.write('Rows that their sources no longer hold will be lost.\n');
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
