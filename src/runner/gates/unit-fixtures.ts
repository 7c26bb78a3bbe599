import { ModelError, QueryError } from '../../base/errors.js';
import type { InputName } from '../../manifest/build.js';
import { graphOf, inputNamed } from '../../manifest/graph.js';
import type { Model } from '../../manifest/manifest.js';
import type { UnitTest } from '../../manifest/unit-test.js';
import type { RenderContext } from '../../render/contract.js';
import { renderModel } from '../../render/index.js';
import { anyWindowOf } from '../../render/scope.js';
import type { Column } from '../../sql-text/catalog.js';
import { qualified, type Relation } from '../../sql-text/quoting.js';
import { run } from '../../sql-text/script.js';
import { createSchemaSql } from '../../statements/ddl/tables.js';
import { ledgerOf, stageOf } from '../../statements/ledger/ledger.js';
import { columnsFor, fixtureSql } from '../../statements/tests/fixtures.js';
import { isPermanentError } from '../model/permanent-error.js';
import type { Session } from '../ports/warehouse.js';
import { runToEnd } from './script-node.js';

export const fixtureTable = (model: Model, input: number | string): Relation =>
  stageOf(ledgerOf(model.relation), 'fixture', String(input));

/** Those of its table, or else of its query. Before its own inputs exist, they are not known. */
async function findColumns(
  render: RenderContext,
  session: Session,
  name: InputName,
): Promise<readonly Column[] | undefined> {
  const graph = graphOf(render.manifest);
  const model = name.startsWith('model:')
    ? graph.models.get(name.slice('model:'.length))
    : undefined;
  const relation =
    model?.build.kind === 'ephemeral' ? undefined : inputNamed(graph, name)?.relation;
  try {
    const [entry] = relation ? await session.inspect([relation]) : [];
    if (entry || !model) return entry?.columns;
    const options = { incremental: false, window: anyWindowOf(model) };
    return await session.describe((await renderModel(render, model, options)).sql);
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    return undefined;
  }
}

/** Puts each given input in a temporary table, so that a template's own queries find its rows too. */
export async function createFixtures(
  render: RenderContext,
  session: Session,
  model: Model,
  given: UnitTest['given'],
): Promise<void> {
  const statements = [createSchemaSql(fixtureTable(model, 0))];
  for (const [at, { input, fixture }] of given.entries()) {
    const name: InputName = input === 'this' ? `model:${model.name}` : input;
    const what = name.replace(':', ' ');
    const query =
      'sql' in fixture
        ? fixture.sql
        : fixtureSql(fixture, columnsFor(fixture, await findColumns(render, session, name)), what);
    statements.push(
      `create or replace temporary table ${qualified(fixtureTable(model, at))} as\n${query}`,
    );
  }
  const outcome = await runToEnd(session, statements.map(run), 'fixtures');
  if (outcome.status === 'failed') throw new QueryError(`in a fixture: ${outcome.message}`);
  if (outcome.status !== 'done') throw new ModelError('its fixtures were cancelled');
}
