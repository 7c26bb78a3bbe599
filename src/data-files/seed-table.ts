import { InputError } from '../base/errors.js';
import type { Column } from '../sql-text/catalog.js';
import { openCsv } from './table/csv-file.js';
import { readTable, type Table } from './table/read-table.js';
import type { ReadSettings } from './table/source.js';

export interface SeedRequest {
  readonly file: string;
  readonly settings: ReadSettings;
  /** Their names count in any letter case. */
  readonly declared: readonly Column[];
  /** The table has the declared columns, and no others. */
  readonly onlyDeclared?: boolean;
  /** Columns are named exactly as their headings. */
  readonly keepsCase?: boolean | undefined;
}

const isNamed = (name: string) => (column: Column) =>
  column.name.toUpperCase() === name.toUpperCase();

/** A seed's file, with the names and types that its table gets. */
export async function openSeed(path: string, request: SeedRequest): Promise<Table> {
  const { file, settings, declared, onlyDeclared, keepsCase } = request;
  const find = (name: string) => declared.find(isNamed(name));
  const table = await readTable([await openCsv(path, file, settings)], settings, find);
  if (!onlyDeclared) {
    const columns = table.columns.map((column) => ({
      ...column,
      name: keepsCase && isNamed(column.heading)(column) ? column.heading : column.name,
      type: find(column.name)?.type ?? column.type,
    }));
    return { ...table, columns };
  }
  const places = declared.map(({ name }) => {
    if (table.columns.some(isNamed(name))) return table.columns.findIndex(isNamed(name));
    const hint = `it has ${table.columns.map((column) => column.name).join(', ')}`;
    throw new InputError(`the file has no column ${name}`, { hint, at: { file } });
  });
  return {
    ...table,
    columns: declared.map((column) => ({ ...column, heading: column.name, file })),
    async *batches() {
      for await (const rows of table.batches())
        yield rows.map((row) => places.map((at) => row[at] ?? null));
    },
  };
}
