import { InputError } from '../../../base/errors.js';
import { diffModels, withSession } from '../../../runner/index.js';
import { chosenModels } from '../../change/prepare.js';
import { checkReadable } from '../../change/relocate.js';
import type { Command } from '../../context.js';
import { print } from '../../output/print.js';
import type { SelectionOptions } from '../../selection.js';
import { markdownLines } from './markdown.js';
import { textLines } from './text.js';

interface Options extends SelectionOptions {
  readonly against: string;
  readonly format?: string;
  readonly samples: boolean;
}

const FORMATS = ['text', 'markdown', 'json'];

export default (async (context, _args, options) => {
  const { against: environment, format = 'text', samples: withSamples } = options;
  if (!FORMATS.includes(format))
    throw new InputError(`--format is "${format}"`, { hint: `use one of ${FORMATS.join(', ')}` });
  const { manifest: branch } = await context.compile();
  if (context.branch === undefined && environment === branch.environment.name) {
    throw new InputError(`this would compare "${environment}" with itself`, {
      hint: 'add the --schema that the branch was built in',
    });
  }
  const against = await context.elsewhere(environment, async (there) => {
    checkReadable(branch, there.settings(), '--against');
    return (await there.compile()).manifest;
  });
  const chosen = await chosenModels(context, branch, options);
  const models = await withSession(
    await context.warehouse(),
    { tag: { kind: 'diff' } },
    (session) => diffModels(session, { branch, against, models: chosen, withSamples }),
  );
  const diff = { schema: branch.environment.schema, against: environment, models };
  print({ json: context.json || format === 'json' }, diff, () =>
    format === 'markdown' ? markdownLines(diff) : textLines(diff),
  );
  return models.some(({ status }) => status === 'failed') ? 1 : 0;
}) satisfies Command<Options>;
