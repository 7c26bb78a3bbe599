import { InputError } from '../../base/errors.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import type { Environment } from '../../manifest/settings.js';
import { foldName, qualified, type Relation } from '../../sql-text/quoting.js';
import { dropTableSql } from '../../statements/ddl/tables.js';
import {
  branchListOf,
  countObjectsSql,
  countSchemasSql,
  dropSchemaSql,
  extendBranchListSql,
  readBranchListSql,
} from '../../statements/drop/branch-list.js';
import { type Session, type Warehouse, withSession } from '../ports/warehouse.js';
import { dropModelTable } from './drop-table.js';

// A branch is an environment under `--schema`, so its name is the environment's schema.

export interface DroppedBranch {
  readonly schemas: readonly string[];
  readonly tables: readonly string[];
}

const OPTIONS = { tag: { kind: 'branch' } };

const wholeSchema = (relation: Relation): Relation => ({ ...relation, name: '' });

const dotted = ({ database, schema, name }: Relation): string =>
  [database, schema, name].filter((part) => part !== '').join('.');

async function readList(session: Session, list: Relation): Promise<Relation[]> {
  if ((await session.inspect([list])).length === 0) return [];
  const { rows } = await session.query(readBranchListSql(list));
  return rows.map(([database, schema, name]) => {
    return { database: database ?? '', schema: schema ?? '', name: name ?? '' };
  });
}

/** The embedded warehouse creates its default schema as it opens, so there an empty one is nobody's. */
async function isTaken({ capabilities }: Warehouse, session: Session, schema: Relation) {
  const sql = capabilities.inProcess ? countObjectsSql(schema) : countSchemasSql(schema);
  return Number((await session.query(sql)).rows[0]?.[0]) > 0;
}

/** Notes what a run is about to build in the branch, and which schemas it will create for that. */
export function noteBranchTables(
  warehouse: Warehouse,
  { environment, tests }: Manifest,
  models: readonly Model[],
): Promise<void> {
  const list = branchListOf(environment.database, environment.schema);
  const isNamedAfterIt = ({ schema }: Relation) =>
    schema.toUpperCase().includes(environment.schema.toUpperCase());
  const tables = models.map(({ relation }) => relation);
  const failures = tests.flatMap(({ storeFailures }) => storeFailures ?? []).filter(isNamedAfterIt);
  const schemas = [...tables, ...failures].filter(isNamedAfterIt).map(wholeSchema);
  return withSession(warehouse, OPTIONS, async (session) => {
    const seen = new Set((await readList(session, list)).map(qualified));
    const added: Relation[] = [];
    for (const relation of [...schemas, ...tables, ...failures]) {
      if (seen.has(qualified(relation))) continue;
      seen.add(qualified(relation));
      if (relation.name !== '' || !(await isTaken(warehouse, session, relation)))
        added.push(relation);
    }
    if (added.length === 0) return;
    for (const sql of extendBranchListSql(list, added)) await session.query(sql);
  });
}

/** Drops what the branch built, and the schemas that it created. Its list goes last, so a drop can be repeated. */
export function dropBranch(warehouse: Warehouse, environment: Environment): Promise<DroppedBranch> {
  const { database, schema: branch } = environment;
  const list = branchListOf(database, branch);
  const main = { database: foldName(database), schema: foldName(branch), name: '' };
  return withSession(warehouse, OPTIONS, async (session) => {
    const listed = await readList(session, list);
    if (listed.length === 0 && (await isTaken(warehouse, session, main))) {
      throw new InputError(`no run with --schema ${branch} has built in ${dotted(main)}`, {
        hint: 'only a branch can be dropped this way. If the schema is yours to drop, use DROP SCHEMA',
      });
    }
    const tables = [];
    for (const relation of listed)
      if (relation.name !== '' && (await dropModelTable(session, relation))) tables.push(relation);
    const schemas = listed.filter(({ name }) => name === '');
    for (const schema of schemas) await session.query(dropSchemaSql(schema));
    if (listed.length > 0) await session.query(dropTableSql(list));
    return { schemas: schemas.map(dotted).sort(), tables: tables.map(dotted).sort() };
  });
}
