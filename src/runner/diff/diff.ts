import { explain } from '../../base/errors.js';
import { graphOf } from '../../manifest/graph.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { qualified } from '../../sql-text/quoting.js';
import { findEntries } from '../model/catalog-entries.js';
import { isPermanentError } from '../model/permanent-error.js';
import type { Session } from '../ports/warehouse.js';
import { compareTables } from './compare-tables.js';
import type { Differences, ModelDiff } from './model-diff.js';

export interface DiffRequest {
  /** The project as the branch builds it, and as the environment does. */
  readonly branch: Manifest;
  readonly against: Manifest;
  readonly models: readonly Model[];
  readonly withSamples: boolean;
}

/** Compares each of the models that the branch has built. It writes nothing. */
export async function diffModels(session: Session, request: DiffRequest): Promise<ModelDiff[]> {
  const { branch, against, models, withSamples } = request;
  const twinOf = ({ name }: Model) => graphOf(against).models.get(name)?.relation;
  const own = await findEntries(
    session,
    models.map(({ relation }) => relation),
  );
  const built = models.filter(({ relation }) => own.has(qualified(relation)));
  const theirs = await findEntries(
    session,
    built.flatMap((model) => twinOf(model) ?? []),
  );
  const diffs: ModelDiff[] = [];
  for (const model of built) {
    const { name, relation } = model;
    const twin = twinOf(model);
    const [before, after] = [twin && theirs.get(qualified(twin)), own.get(qualified(relation))];
    try {
      if (before && after) {
        const found = await compareTables(session, branch, model, { before, after, withSamples });
        diffs.push({ name, status: isSame(found) ? 'same' : 'differs', ...found });
      } else {
        const { rows } = await session.query(`select count(*) from ${qualified(relation)}`);
        diffs.push({ name, status: 'new', rows: { after: Number(rows[0]?.[0]) } });
      }
    } catch (error) {
      if (!isPermanentError(error)) throw error;
      diffs.push({ name, status: 'failed', error: explain(error) });
    }
  }
  return diffs;
}

const isSame = ({ rows, columns: { added, removed, retyped } }: Differences): boolean =>
  rows.added + rows.removed + rows.changed + added.length + removed.length + retyped.length === 0;
