import { InputError } from '../base/errors.js';
import { FORMATS } from '../base/formats.js';
import { isRecord } from '../base/is-record.js';
import { parseYaml } from '../project/files/yaml-file.js';
import { type ExecutionInput, parseRequest, selectFor } from '../runner/index.js';
import { withDeferral, withoutState } from './change/prepare.js';
import { confirmFullRefresh } from './output/confirm.js';
import type { Context, Vars } from './context.js';
import { hasSuspects } from './output/doubts.js';
import { reportRuns } from './output/runs.js';

export function parseVars(context: Context, text: string | undefined): Vars | undefined {
  if (text === undefined) return undefined;
  if (context.settings().environment.aws) {
    throw new InputError('--vars cannot change a deployed environment', {
      hint: 'set vars in tidemark.yml, and deploy',
    });
  }
  const { value } = parseYaml(text, '--vars');
  if (isRecord(value)) return value;
  throw new InputError(`--vars is ${JSON.stringify(text)}, which is not a mapping`, {
    hint: "write it as '{name: value}'",
  });
}

/**
 * Checks the input against the working tree, so that a mistake writes nothing, and applies
 * `state:modified` and `--defer`. It is `undefined` when nothing was modified.
 */
export async function checkedRun(context: Context, given: ExecutionInput) {
  parseRequest({ format: FORMATS.payload, ...given });
  const own = (await context.compile(given.vars)).manifest;
  const input = await withoutState(context, own, given);
  if (!input) return undefined;
  const request = parseRequest({ format: FORMATS.payload, ...input });
  const manifest = await withDeferral(
    context,
    own,
    selectFor(own, request).models,
    request.pipeline,
  );
  return { input, request, manifest, selected: selectFor(manifest, request) };
}

export async function startRun(
  context: Context,
  given: ExecutionInput,
  { yes = false, strict = false }: { readonly yes?: boolean; readonly strict?: boolean } = {},
): Promise<number> {
  const checked = await checkedRun(context, given);
  if (!checked) return reportRuns(context, []);
  const { input, manifest, selected } = checked;
  if (input.fullRefresh && !yes && !(await confirmFullRefresh(manifest, selected.models))) {
    reportRuns(context, []);
    return 1;
  }
  // DuckDB opens its file on another thread meanwhile. If that fails, the run's first session says so.
  if (!manifest.environment.snowflake) context.warehouse().catch(() => undefined);
  const home = await context.home(manifest);
  const runs = await home.start(input);
  const code = reportRuns(context, runs);
  return strict && hasSuspects(runs) ? 1 : code;
}
