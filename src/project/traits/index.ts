import type { Manifest, Model } from '../../manifest/manifest.js';
import type { Linked } from '../link/link.js';
import type { Project } from '../project.js';
import { TraitsFinder } from './finder.js';
import { withJournals } from './journals.js';

/** The manifest's models, each with its traits. */
export async function withTraits(
  project: Project,
  manifest: Manifest,
  links: ReadonlyMap<string, Linked>,
  vars: readonly string[],
): Promise<Model[]> {
  const givenVars = new Set(vars.map((name) => name.toLowerCase()));
  const finder = new TraitsFinder({ project, manifest, links, givenVars });
  const models: Model[] = [];
  for (const model of manifest.models) {
    const traits = await project.faults.attempt(model, () => finder.findTraits(model));
    models.push(traits ? { ...model, traits } : model);
  }
  return withJournals(project.faults.block(models));
}
