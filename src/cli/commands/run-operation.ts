import { InputError } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { parseYaml } from '../../project/files/yaml-file.js';
import { callMacro, findOperation } from '../../render/operation.js';
import { withSession } from '../../runner/index.js';
import type { Command } from '../context.js';
import { print } from '../output/print.js';
import { createRenderContext } from '../render-context.js';
import { parseVars } from '../start-run.js';

export default (async (context, [name = ''], options) => {
  const args = parseYaml(options.args ?? '{}', '--args', { dbt: true, vars: true }).value;
  if (!isRecord(args)) {
    throw new InputError(`--args is ${JSON.stringify(options.args)}, which is not a mapping`, {
      hint: "write it as '{name: value}'",
    });
  }
  const { manifest } = await context.compile(parseVars(options.vars));
  const macro = findOperation(manifest, name);
  const returned = await withSession(
    await context.warehouse(),
    { tag: { kind: 'operation' } },
    (session) =>
      callMacro(createRenderContext(context, manifest, session, 'run-operation'), macro, args),
  );
  print(context, { macro: name, returned }, () => []);
  return 0;
}) satisfies Command<{ readonly args?: string; readonly vars?: string }>;
