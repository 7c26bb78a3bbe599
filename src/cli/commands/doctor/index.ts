import { InputError } from '../../../base/errors.js';
import type { Manifest } from '../../../manifest/manifest.js';
import { parseDuration } from '../../../time/time-text.js';
import { newId } from '../../../runner/index.js';
import type { Command, Context } from '../../context.js';
import type { DoctorCheck } from './check.js';
import { examineWarehouse } from './examine.js';
import { counted, print, showStatus } from '../../output/print.js';

export default (async (context, _args, { hold = '5s' }) => {
  const holdMs = parseDuration(hold);
  if (holdMs === undefined) {
    throw new InputError(`--hold is "${hold}", which is not a duration`, {
      hint: 'write 5s or 11m',
    });
  }
  const { manifest } = await context.compile();
  const checks: DoctorCheck[] = [];
  for await (const done of examine(context, manifest, holdMs)) {
    checks.push(done);
    showStatus(`${counted(checks.length, 'check')} done`);
  }
  const environment = manifest.environment.name;
  const healthy = checks.every(({ status }) => status !== 'failed');
  print(context, { environment, healthy, checks }, () => linesOf(checks));
  return healthy ? 0 : 1;
}) satisfies Command<{ readonly hold?: string }>;

async function* examine(context: Context, manifest: Manifest, holdMs: number) {
  yield* examineWarehouse({ manifest, warehouse: await context.warehouse(), newId }, holdMs);
  const { aws } = manifest.environment;
  if (aws) yield* (await import('./stack.js')).examineStack(manifest, aws);
}

function linesOf(checks: readonly DoctorCheck[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const count = (wanted: DoctorCheck['status']) =>
    checks.filter(({ status }) => status === wanted).length;
  return [
    ...checks.map(
      ({ status, name, detail, hint }) =>
        `${status.padEnd(7)}  ${name.padEnd(width)}  ${detail}${hint ? `\nhint: ${hint}` : ''}`,
    ),
    `${count('ok')} ok, ${counted(count('warning'), 'warning')}, ${count('failed')} failed.`,
  ];
}
