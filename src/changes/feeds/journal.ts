import { DAY_MS } from '../../time/calendar.js';
import type { Column } from '../../sql-text/catalog.js';
import type { Journal, Layout, Versions } from '../position.js';
import { classifyImagesSql } from './images.js';
import { groupedImageColumns, imageColumns, imageSql } from './layout.js';

// A journal holds the old and new images of a model's changed rows, written in the transaction that
// changes them. It is never netted across versions: a reader may have seen any state in between.

/** A reader that is further behind than this may have to compare its whole table. */
export const JOURNAL_RETENTION_MS = 14 * DAY_MS;

/** One commit's entry in a journal. `table` is quoted, and `columns` are those of the model's table. */
export interface JournalEntry {
  readonly table: string;
  readonly layout: Layout;
  readonly columns: readonly Column[];
  readonly version: number;
}

const imagesSql = ({ layout, columns }: JournalEntry, sign: number, requested: string): string =>
  `${requested} as tidemark_requested, ${sign}::integer as tidemark_count, ${imageSql(layout, columns)}`;

export const createJournalSql = (entry: JournalEntry, modelTable: string): string =>
  `create transient table if not exists ${entry.table} as select 0::integer as tidemark_version, ${imagesSql(entry, 0, 'false')} from ${modelTable} limit 0`;

/** Logs `rows`, which can follow FROM: with -1 before a write, and with 1 after it. */
export const logRowsSql = (
  entry: JournalEntry,
  sign: 1 | -1,
  rows: string,
  requested: string,
): string =>
  `insert into ${entry.table} select ${entry.version}, ${imagesSql(entry, sign, requested)} from ${rows}`;

/** Drops the images of rows that the commit wrote again as they were. */
export const dropUnchangedSql = ({ table, version }: JournalEntry): string =>
  `delete from ${table} where tidemark_version = ${version} and tidemark_hash in ` +
  `(select tidemark_hash from ${table} where tidemark_version = ${version} group by tidemark_hash having sum(tidemark_count) = 0)`;

const nettedSql = (layout: Layout, count: string): string =>
  `boolor_agg(tidemark_requested) as tidemark_requested, sum(tidemark_count) as ${count}, ${groupedImageColumns(layout)}`;

/** Logs how a replacement differs from the table that it is about to replace. */
export function logReplacementSql(
  entry: JournalEntry,
  { old, next, requested }: Readonly<Record<'old' | 'next' | 'requested', string>>,
): string {
  const sides = `select ${imagesSql(entry, -1, requested)} from ${old} union all select ${imagesSql(entry, 1, requested)} from ${next}`;
  return (
    `insert into ${entry.table} select ${entry.version}, ${nettedSql(entry.layout, 'tidemark_net')} ` +
    `from (${sides}) as sides group by tidemark_hash having sum(tidemark_count) <> 0`
  );
}

/** The rows that changed in some versions. */
export function journalChangesSql(
  { table, layout, input }: { table: string; layout: Layout; input: string },
  { undone, ...versions }: Versions & { readonly undone?: Versions | undefined },
): string {
  const isIn = ({ afterVersion, upToVersion }: Versions) =>
    `tidemark_version > ${afterVersion} and tidemark_version <= ${upToVersion}`;
  const entries = `select tidemark_version, tidemark_requested, tidemark_count, ${imageColumns(layout)} from ${table} where ${isIn(versions)}${undone ? ` and not (${isIn(undone)})` : ''}`;
  const images =
    `select tidemark_version, ${nettedSql(layout, 'tidemark_net')} from (${entries}) as entries ` +
    'group by tidemark_version, tidemark_hash having sum(tidemark_count) <> 0';
  return classifyImagesSql(images, layout, input);
}

/**
 * Lets the oldest entries expire, when it is time. They are deleted only one period later, so that
 * a reader that has already planned on them still finds them.
 */
export function rotateJournal(
  journal: Journal,
  { table, version }: JournalEntry,
  nowMs: number,
): { journal: Journal; sql: string[] } {
  const { checkpoint, sinceVersion } = journal;
  if (nowMs - checkpoint.atMs < JOURNAL_RETENTION_MS) return { journal, sql: [] };
  return {
    journal: {
      ...journal,
      sinceVersion: checkpoint.version,
      checkpoint: { version: version - 1, atMs: nowMs },
    },
    sql: [`delete from ${table} where tidemark_version <= ${sinceVersion}`],
  };
}
