import { explain } from '../../base/errors.js';
import type { Model } from '../../manifest/manifest.js';
import type { Ports } from '../ports/ports.js';
import type { ProgressItem } from './progress-item.js';
import { type Run } from '../records/records.js';
import { keys } from '../records/keys.js';
import type { StepStatus } from '../records/records.js';
import { isPermanentError } from './permanent-error.js';
import { planBuild } from './plan/plan-build.js';
import { survey } from './survey.js';
import { openSessionFor, createBuildContext } from './context.js';

/** A dry run's step: the plan that a build would make now. It takes no lease and sends no script. */
export async function previewModel(
  ports: Ports,
  run: Run,
  model: Model,
  file: ProgressItem,
): Promise<StepStatus> {
  const { value: record = {}, settled } = await ports.store.readLeased(keys.model(model.relation));
  const session = await openSessionFor(ports, run, model);
  const context = { ...createBuildContext(ports, run, model, session), isPreview: true };
  let reasons: readonly string[];
  try {
    ({ reasons } = await planBuild(
      context,
      await survey(context, settled ? record.state : undefined, undefined),
      record,
      file.progress,
    ));
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    reasons = [`cannot be planned yet: ${explain(error)}`];
  } finally {
    await session.close();
  }
  return file.finish({
    ...file.progress,
    status: 'succeeded',
    reasons,
    warnings: [...context.warnings],
  });
}
