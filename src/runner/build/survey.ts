import type { CatalogEntry } from '../../core/catalog.js';
import { graphOf, modelsNamed } from '../../core/graph.js';
import {
  type Ledger,
  ledgerOf,
  readFenceSql,
  readReceiptsSql,
  receiptsIn,
  stateIn,
  type StoredReceipt,
} from '../../core/ledger.js';
import type { Model } from '../../core/manifest.js';
import { type ModelState, NO_STATE } from '../../core/model-state.js';
import { qualified, type Relation } from '../../core/sql-text.js';
import type { Ports } from '../ports.js';
import { keys } from '../records.js';
import { isLostIn } from '../schedule.js';
import type { Session } from '../warehouse.js';
import type { Work } from './work.js';

/** How a model stands in the warehouse. */
export interface Survey {
  readonly state: ModelState;
  readonly target: CatalogEntry | undefined;
  readonly hasLedger: boolean;
  readonly asides: readonly CatalogEntry[];
  readonly unreadable: readonly string[];
  /** This work's commits so far. */
  readonly receipts: readonly StoredReceipt[];
  readonly baseVersion: number;
}

const entryOf = (entries: readonly CatalogEntry[], relation: Relation) =>
  entries.find((entry) => qualified(entry.relation) === qualified(relation));

export const readFence = async (session: Session, ledger: Ledger): Promise<ModelState> =>
  stateIn(ledger, await session.query(readFenceSql(ledger)));

export const readReceipts = async (
  { session, ledger, order }: Work,
  afterVersion: number,
): Promise<StoredReceipt[]> =>
  receiptsIn(await session.query(readReceiptsSql(ledger, order.workId, afterVersion)));

/** One statement when the working copy is `known` to be current, and this work has not begun. */
export async function survey(
  work: Work,
  known: ModelState | undefined,
  baseVersion: number | undefined,
): Promise<Survey> {
  const { ports, run, model, ledger, session } = work;
  const tested = modelsNamed(graphOf(ports.manifest), model.after);
  const probed = tested.filter(
    ({ relation, build }) =>
      relation.database === ledger.target.database && build.kind !== 'ephemeral',
  );
  const inspect = () =>
    session.inspect(
      [ledger.target, ledger.fence, ledger.receipts, ...probed.map(({ relation }) => relation)],
      [ledger.asides],
    );
  let entries = await inspect();
  let state = entryOf(entries, ledger.fence) ? known : NO_STATE;
  if (!state) {
    state = await readFence(session, ledger);
    // The fence vouches only for what is seen after it: another writer may have been at work.
    entries = await inspect();
  }
  const hasLedger = [ledger.fence, ledger.receipts].every((relation) => entryOf(entries, relation));
  const isRepeat = run.recovered || run.workId !== run.id;
  const base = Math.min(baseVersion ?? (isRepeat ? 0 : state.version), state.version);
  return {
    state,
    target: entryOf(entries, ledger.target),
    hasLedger,
    asides: entries.filter(
      ({ relation }) =>
        relation.schema === ledger.asides.schema && relation.name.startsWith(ledger.asides.name),
    ),
    unreadable: tested
      .filter(
        (other) =>
          isLostIn(ports.manifest, run, other.name) ||
          (probed.includes(other) && !entryOf(entries, other.relation)),
      )
      .map(({ name }) => name),
    receipts: hasLedger && state.version > base ? await readReceipts(work, base) : [],
    baseVersion: base,
  };
}

/** Another model's state. The working copy serves, unless it is lost or a writer left it in doubt. */
export async function stateOf(
  ports: Pick<Ports, 'store'>,
  session: Session,
  model: Model,
): Promise<ModelState> {
  const { value, settled, holder } = await ports.store.readLeased(keys.model(model.relation));
  if (value?.state && (settled || holder)) return value.state;
  const ledger = ledgerOf(model.relation);
  const [fence] = await session.inspect([ledger.fence]);
  return fence ? readFence(session, ledger) : NO_STATE;
}
