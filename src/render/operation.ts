// Templates that belong to no model: what `run-operation` and `show --inline` render.
import { didYouMean, InputError } from '../base/errors.js';
import type { Data, MacroCode } from '../manifest/code.js';
import type { Manifest } from '../manifest/manifest.js';
import { callValue, toText } from '../template/index.js';
import type { RenderContext } from './contract.js';
import { contextOf } from './dbt/context.js';
import { fromYaml } from './dbt/yaml-values.js';
import { evaluate, wholeQuery } from './query.js';
import { subjectOfOperation } from './scope.js';

/** `name` or `package.name`. A bare name is looked for in the root project first. */
export function findOperation({ code }: Manifest, wanted: string): MacroCode {
  const macro = code.macros.find((it) => [it.name, `${it.package}.${it.name}`].includes(wanted));
  if (macro) return macro;
  throw new InputError(`no macro is named "${wanted}"`, {
    hint: didYouMean(
      wanted,
      code.macros.map(({ name }) => name),
      'add it to macros/',
    ),
  });
}

/** Gives what the macro returns or prints, which is not run. */
export async function callMacro(
  context: RenderContext,
  macro: MacroCode,
  args: Data,
): Promise<string | null> {
  const subject = subjectOfOperation(macro.name, macro.package, macro.file);
  const { value } = await evaluate(
    { context, subject, options: { incremental: false } },
    (scope) => {
      const kwargs = new Map(Object.entries(args).map(([name, given]) => [name, fromYaml(given)]));
      const result = callValue(
        contextOf(scope).macros.inPackage(macro.package, macro.name) ?? null,
        [],
        kwargs,
      );
      return result === null ? null : toText(result).trim();
    },
  );
  return value;
}

export async function renderInline(context: RenderContext, text: string): Promise<string> {
  const file = '--inline';
  const subject = subjectOfOperation('inline_query', context.manifest.code.package, file);
  const body = { style: 'jinja', template: { file, line: 1, text } } as const;
  return (await wholeQuery({ context, subject, options: { incremental: false } }, body)).sql;
}
