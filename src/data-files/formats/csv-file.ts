import { parse } from 'csv-parse';
import { finished } from 'node:stream/promises';
import { csvFailure, findLayout, parserOptions, type Layout } from './layout.js';
import { TableReader, type FileColumn, type Row } from './table-reader.js';
import { textPieces } from './text-stream.js';

/** A file that has been checked from end to end. `batches` reads it again, a piece at a time. */
export interface ScannedFile {
  readonly columns: readonly FileColumn[];
  batches(): AsyncGenerator<Row[]>;
}

export async function scanCsv(
  file: string,
  keepsText: (name: string) => boolean,
): Promise<ScannedFile> {
  let start = '';
  for await (const piece of textPieces(file)) {
    start = piece;
    break;
  }
  const layout = findLayout(start, file);
  const reader = new TableReader(layout, file, keepsText);
  for await (const records of recordBatches(file, layout)) {
    for (const record of records) reader.observe(record);
  }
  const { columns, normalise } = reader.conclude();
  return {
    columns,
    async *batches() {
      const again = new TableReader(layout, file, () => true);
      for await (const records of recordBatches(file, layout)) {
        const rows = records.map((record) => again.observe(record));
        yield rows.filter((row) => row !== undefined).map(normalise);
      }
    },
  };
}

async function* recordBatches(file: string, layout: Layout): AsyncGenerator<string[][]> {
  const records: string[][] = [];
  const parser = parse(parserOptions(layout)).on('data', (record: string[]) =>
    records.push(record),
  );
  const ended = finished(parser).then(
    () => undefined,
    (error: unknown) => csvFailure(error, file),
  );
  for await (const piece of textPieces(file)) {
    if (parser.destroyed) break;
    await Promise.race([new Promise((resolve) => parser.write(piece, resolve)), ended]);
    yield records.splice(0);
  }
  parser.end();
  const failure = await ended;
  if (failure instanceof Error) throw failure;
  yield records;
}
