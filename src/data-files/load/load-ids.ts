import type { CatalogEntry } from '../../sql-text/catalog.js';
import { qualified, quoteText } from '../../sql-text/quoting.js';
import { run, type Step } from '../../sql-text/script.js';
import { createSchemaSql } from '../../statements/ddl/tables.js';
import { LEDGER_SCHEMA } from '../../statements/ledger/ledger.js';
import type { LoadJob } from './sources.js';

/**
 * `TIDEMARK.LOADS` has a row for each load id, with the identity of the table that took it, so that an
 * id is forgotten with its table. A row with no id says that a load made the table, and a row with no
 * identity belongs to the table that the next load finds.
 */
export async function openLoadIds({ session, relation }: LoadJob) {
  const place = { ...relation, schema: LEDGER_SCHEMA, name: 'LOADS' };
  const [loads, target] = [qualified(place), quoteText(qualified(relation))];
  const [stored] = await session.inspect([place]);
  const isReady = stored?.columns.some(({ name }) => name === 'TABLE_IDENTITY') ?? false;
  const count = async (condition: string) =>
    Number(
      (
        await session.query(
          `select count(*) from ${loads} where target = ${target} and ${condition}`,
        )
      ).rows[0]?.[0],
    );
  const move = (from: string, to: string) =>
    `update ${loads} set table_identity = ${to} where target = ${target} and table_identity ${from}`;
  return {
    createSql: isReady
      ? []
      : [
          createSchemaSql(place),
          `create table if not exists ${loads} (target varchar, id varchar, loaded_at timestamp_ntz)`,
          `alter table ${loads} add column if not exists table_identity varchar`,
        ],
    isMadeByLoad: async ({ identity }: CatalogEntry) =>
      isReady && (await count(`id is null and table_identity = ${quoteText(identity)}`)) > 0,
    /** How many tables of this name have taken the id. */
    countUses: (id: string) => count(`id = ${quoteText(id)}`),
    /** For before a table is replaced by a wider one, which must keep its ids. */
    releaseSql: ({ identity }: CatalogEntry) => move(`= ${quoteText(identity)}`, 'null'),
    /** Opens the transaction. The MERGE locks the table of ids, so of two loads with one id only the first inserts. */
    beginSteps(table: CatalogEntry, isNew: boolean, id: string | undefined): Step[] {
      const identity = quoteText(table.identity);
      const merge = (id: string) =>
        `merge into ${loads} known using (select ${target} as target, ${id}::varchar as id, ${identity} as table_identity) given ` +
        'on known.target = given.target and known.id = given.id and known.table_identity = given.table_identity ' +
        'when not matched then insert values (given.target, given.id, sysdate(), given.table_identity)';
      return [
        run(move('is null', isNew ? "'dropped'" : identity)),
        { kind: 'begin' },
        ...(id === undefined ? [] : [{ kind: 'fence' as const, sql: merge(quoteText(id)) }]),
        ...(isNew ? [run(merge('null'))] : []),
      ];
    },
  };
}
