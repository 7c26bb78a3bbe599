import { howToRebuild } from '../../../changes/doubt-report.js';
import type { Incremental } from '../../../manifest/build.js';
import type { Column } from '../../../sql-text/catalog.js';
import { ModelError } from '../../../base/errors.js';
import { hash } from '../../../base/hash.js';
import { stageOf } from '../../../statements/ledger/ledger.js';
import type { Model } from '../../../manifest/manifest.js';
import { isCode, tokenize } from '../../../sql-text/lexer.js';
import { qualified, type Relation } from '../../../sql-text/quoting.js';
import { reconcile } from '../../../statements/ddl/schema-change.js';
import { alterTableSql } from '../../../statements/ddl/tables.js';
import type { Site } from '../../../statements/write/write.js';
import type { Rendered, RenderOptions } from '../../../render/contract.js';
import { renderModel } from '../../../render/index.js';
import { prepareSession } from './hooks.js';
import type { Job, Position } from '../../records/build-plan.js';
import type { Work } from '../context.js';

export async function renderQuery(work: Work, options: RenderOptions): Promise<Rendered> {
  const rendered = await renderModel(work.render, work.model, options);
  await prepareSession(work, rendered.header, options);
  return rendered;
}

/**
 * Equal for queries with the same columns. A template that reads its batch has no shape, and may
 * select by it, so there only the digits of literals may differ. A script's rows are all literals.
 */
export function columnsKey(
  { code }: Model,
  incremental: boolean,
  { sql, shape }: Rendered,
): string {
  if (shape !== undefined) return shape;
  if (code.body.style === 'script') return `incremental: ${String(incremental)}`;
  const outline = tokenize(sql)
    .filter(isCode)
    .map(({ kind, text }) =>
      kind === 'string' || kind === 'number' ? text.replace(/\d/g, '0') : text,
    );
  return hash(outline.join(' '));
}

/** The query's columns. Batches of one key share an answer, so a further batch costs no statement. */
export async function describeQuery(
  work: Work,
  job: Job,
  rendered: Rendered,
): Promise<NonNullable<Job['described']>> {
  const key = columnsKey(work.model, job.hasRows, rendered);
  if (job.described?.key === key) return job.described;
  const columns = await work.session.describe(rendered.sql);
  const names = columns.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined)
    throw new ModelError(`it selects ${repeated} twice: give one of them another name`);
  return { key, columns };
}

/** Where a query's rows go, what must change there first, and the job once it has. */
export function fitTable(
  { model, ledger, warnings }: Work,
  { job, attempt, copy }: Position,
  table: Relation,
  selected: readonly Column[],
  mode: Incremental['onSchemaChange'],
): { site: Site; alter: string[]; job: Job } {
  const {
    written,
    alterations,
    table: columns,
    surplus,
    rounded,
  } = reconcile(mode, job.columns ?? selected, selected, howToRebuild(model));
  if (rounded !== undefined) {
    warnings.add(
      `it changes ${rounded}, and the table keeps its type, so new values are rounded. Cast it in the model, or ${howToRebuild(model)}`,
    );
  }
  // Columns are dropped last, so that a batch that fails has cost none.
  const planned = job.tasks.find((task) => task.kind === 'reshape');
  // One that an earlier batch lacked is kept if this batch selects it.
  const dropped =
    job.mode === 'replace' ? [] : surplus.filter((name) => planned?.surplus.includes(name) ?? true);
  const tasks = job.tasks.filter((task) => task !== planned);
  return {
    site: {
      model,
      table: qualified(copy ?? table),
      stage: qualified(stageOf(ledger, attempt)),
      selected,
      written,
    },
    alter: alterations.map((action) => alterTableSql(model.storage, table, action)),
    job: {
      ...job,
      columns,
      tasks: dropped.length > 0 ? [...tasks, { kind: 'reshape', surplus: dropped }] : tasks,
    },
  };
}
