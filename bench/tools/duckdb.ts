import { DuckDBInstance } from '@duckdb/node-api';
import { quoteText } from '../../src/sql-text/quoting.js';

/** A table in some tool's DuckDB file. */
export interface Table {
  readonly file: string;
  readonly name: string;
}

/** Runs DuckDB's own SQL, and gives the first row of the last statement as numbers. */
export async function duckdb(file: string, sql: string): Promise<number[]> {
  const instance = await DuckDBInstance.create(file, { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    const [row = []] = await (await connection.run(sql)).getRows();
    return row.map(Number);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

export const writeParquet = (path: string, query: string) =>
  duckdb(':memory:', `copy (${query}) to ${quoteText(path)} (format parquet)`);

/** Appends to `raw.NAME` in a peer's file, as `tidemark load` does in Tidemark's. */
export function loadParquet(file: string, name: string, parquet: string) {
  const rows = `select * from read_parquet(${quoteText(parquet)})`;
  return duckdb(
    file,
    `create schema if not exists raw; create table if not exists raw.${name} as ${rows} limit 0; insert into raw.${name} ${rows}`,
  );
}

/** Compares whole rows, repeats included. */
export async function compare(expected: Table, actual: Table, columns = '*') {
  // SQLMesh's views name their own database, so each file is read under the name that its tool gave it.
  const copies = [expected, actual].map(
    ({ file, name }, index) =>
      `attach ${quoteText(file)} as dev (read_only); create table t${index} as select ${columns} from dev.${name}; detach dev;`,
  );
  const [rows = NaN, missing = NaN, extra = NaN] = await duckdb(
    ':memory:',
    `${copies.join(' ')} select (select count(*) from t0), (select count(*) from (from t0 except all from t1)), (select count(*) from (from t1 except all from t0))`,
  );
  return { rows, missing, extra };
}

/** Throws unless all the tables hold the same rows, and some. Gives how many. */
export async function requireAgreement(
  first: Table,
  ...others: [Table, ...Table[]]
): Promise<number> {
  let agreed = 0;
  for (const other of others) {
    const { rows, missing, extra } = await compare(first, other);
    if (rows === 0) throw new Error(`${first.name} in ${first.file} is empty`);
    if (missing !== 0 || extra !== 0)
      throw new Error(
        `${other.name} in ${other.file} lacks ${missing} rows of ${first.name} in ${first.file}, and has ${extra} others`,
      );
    agreed = rows;
  }
  return agreed;
}
