// Whether a run may pass a model by, and what a build leaves for the next one to tell that by.
import { findBatching } from '../../../manifest/manifest.js';
import { missingRanges } from '../../../planning/batch-ranges.js';
import type { ModelState } from '../../../planning/model-state.js';
import type { Sameness } from '../../records/build-plan.js';
import type { ModelProgress, ModelRecord } from '../../records/records.js';
import type { BuildContext } from '../context.js';
import type { Survey } from '../survey.js';
import { markOf, printSignature, readSignature, signModel } from './signature.js';

export const UNCHANGED = 'nothing that it reads has changed';

/** Only a build of all that is due vouches for the model. */
const buildsAll = ({ request }: BuildContext): boolean =>
  request.kind === 'full-refresh' || (request.kind === 'run' && !request.ranges && !request.fill);

function maySkip({ ports, run, request }: BuildContext): boolean {
  const pipeline = ports.manifest.pipelines.find(({ name }) => name === run.request.pipeline);
  const isForced = run.request.force === true || pipeline?.skipUnchanged === false;
  return request.kind === 'run' && !request.allowRemoval && !isForced;
}

function hasWorkLeft({ model, request }: BuildContext, { coverage, intent }: ModelState): boolean {
  const { stale, owed, unpinned, done, doubts } = coverage;
  const batching = findBatching(model);
  const missing = batching ? missingRanges(batching, done, request.nowMs) : [];
  return (
    intent !== undefined ||
    stale.length + owed.length + unpinned.length + missing.length > 0 ||
    doubts.some(({ why }) => why === 'query-fails')
  );
}

export async function compareWithLastBuild(
  context: BuildContext,
  found: Survey,
  { last }: ModelRecord,
): Promise<Sameness> {
  // What an earlier attempt has committed was read before now.
  if (found.receipts.length > 0 || !buildsAll(context)) return {};
  const now = await signModel(context, found.entries);
  if (!now) return {};
  const signature = printSignature(now);
  const before = readSignature(last?.signature);
  const isSame = now.rows === before.rows && now.own !== '' && now.own === before.own;
  if (!isSame || !maySkip(context) || hasWorkLeft(context, found.state)) return { signature };
  return {
    signature,
    unchanged: now.tests !== '' && now.tests === before.tests ? 'tests' : 'rows',
  };
}

/** The signature of a build that has succeeded, with the mark that it has left on its own object. */
export async function closeSignature(
  { model, session }: BuildContext,
  { signature, reasons, warnings }: ModelProgress,
  state: ModelState | undefined,
): Promise<string | undefined> {
  // What gave a warning is done again, so that the warning is not lost.
  if (signature === undefined || warnings.length > 0) return undefined;
  if (reasons.includes(UNCHANGED)) return signature;
  const own =
    model.build.kind === 'view'
      ? markOf((await session.inspect([model.relation]))[0])
      : state?.token;
  return own === undefined ? undefined : printSignature({ ...readSignature(signature), own });
}
