import type { Storage } from '../../../../manifest/manifest.js';
import { adoptState, listCopiedSideTables } from '../../../../planning/copied-state.js';
import type { ModelState } from '../../../../planning/model-state.js';
import type { CatalogEntry } from '../../../../sql-text/catalog.js';
import { quoteText, type Relation } from '../../../../sql-text/quoting.js';
import { run, type Step } from '../../../../sql-text/script.js';
import { cloneSql, clusterSql } from '../../../../statements/ddl/tables.js';
import {
  replacementName,
  sideTableName,
  storeWatermarkSteps,
} from '../../../../statements/ledger/ledger.js';
import { cloneSideTableSql } from '../../../../statements/undo/points.js';
import { ALL_TIME, type Interval } from '../../../../time/intervals.js';
import {
  dropFirstAction,
  type PreparedScript,
  type ScriptInput,
} from '../../../records/build-plan.js';
import type { BuildContext } from '../../context.js';
import { nextState, transaction } from '../commit.js';
import { logChanges, noteTokenSteps } from '../journal.js';
import { publication } from '../publish.js';
import { prepareCommit } from '../rowless-commits.js';

/** A table that is to take the place of the model's own, with the state that goes with its rows. */
export interface Copy {
  readonly task: string;
  readonly table: CatalogEntry;
  readonly state: ModelState;
  /** Of the table that `state` was about. */
  readonly identity: string;
  /** Where one of the state's side tables is now, if it still exists. */
  readonly findSideTable: (name: string, index: number) => Relation | undefined;
  /** The time in which readers take its differences as a person's request. */
  readonly requested: readonly Interval[];
  /** For when all is cloned, before the commit. */
  readonly checks?: readonly Step[];
  /** What the state notes of the copy. `version` is the one that publishes it. */
  readonly note: (version: number) => Pick<ModelState, 'restored' | 'cloned'>;
}

/** A clone is of the same kind as its source, whatever the model now says. */
export const storageLike = ({ model, ports }: BuildContext, table: CatalogEntry): Storage =>
  ports.warehouse.capabilities.tableFormats
    ? { ...model.storage, transient: table.transient, iceberg: table.iceberg ? {} : undefined }
    : model.storage;

/** Only reads what it copies. Rows and positions change in one commit, whose intent anyone can finish. */
export function prepareCopy(context: BuildContext, at: ScriptInput, copy: Copy): PreparedScript {
  const { ledger } = context;
  const { plan, attempt } = at;
  const { task, table, identity, requested } = copy;
  const storage = storageLike(context, table);
  const aside = { ...ledger.asides, name: replacementName(ledger, at.state.version, attempt) };
  const sides = listCopiedSideTables(copy.state).map((name, index) => ({
    name,
    from: copy.findSideTable(name, index),
    to: {
      ...ledger.sideTables,
      name: sideTableName(ledger, at.state.version, attempt, `COPY_${index}`),
    },
  }));
  const renamed = new Map(sides.map(({ name, to }) => [name, to.name]));
  const logging = logChanges(context, at, {
    columns: table.columns,
    requested,
    replacement: aside,
  });
  const live = nextState(context, at.state);
  const state: ModelState = {
    ...adoptState(live, copy.state, { identity, renamed }),
    ...copy.note(live.version + 1),
    journal: logging.journal,
    intent: {
      name: aside.name,
      workId: '',
      marks: { changed: [ALL_TIME], restated: requested },
      copiesGrants: true,
    },
  };
  const mark = state.watermark === undefined ? 'null::varchar' : quoteText(state.watermark);
  const body = [...storeWatermarkSteps(ledger, `select ${mark}`), ...logging.last];
  const published = publication(context, plan, { attempt, state, body: [] }, { storage });
  const steps = [
    ...[
      cloneSql(storage, table.relation, aside),
      ...clusterSql(storage, aside),
      ...sides.flatMap(({ from, to }) => (from ? cloneSideTableSql(from, to) : [])),
      ...logging.create,
    ].map(run),
    ...(copy.checks ?? []),
    ...transaction(context, { attempt, task, state, body }),
    ...published.steps,
    ...noteTokenSteps(context),
  ];
  const prepared = prepareCommit(context, at, steps, published.state, dropFirstAction(plan));
  return { ...prepared, attempt: { ...prepared.attempt, aside: aside.name } };
}
