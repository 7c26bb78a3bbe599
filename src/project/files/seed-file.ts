import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../base/hash.js';
import type { SeedRequest } from '../../data-files/seed-table.js';
import { statFile } from '../../data-files/text-file.js';
import type { LiteralBody } from '../../manifest/code.js';
import { valuesQuery } from '../../render/values-query.js';
import type { Project } from '../project.js';

/** A seed up to this size is a query in the manifest. A larger one's rows are a file beside it. */
const INLINE_BYTES_MAX = 64 * 1024;
/** Raise it when the same file gives other rows, so that stored ones are not reused. */
const READER_VERSION = 1;

export const seedFolderOf = (directory: string): string =>
  join(directory, '.tidemark', 'cache', 'seeds');

interface Seed {
  readonly body: LiteralBody;
  readonly remarks: readonly string[];
}

export async function readSeed(project: Project, request: SeedRequest): Promise<LiteralBody> {
  const path = join(project.directory, request.file);
  const { size, mtimeMs, ctimeMs } = statFile(path, request.file);
  const { body, remarks } =
    size <= INLINE_BYTES_MAX
      ? await inline(path, request)
      : await stored(
          seedFolderOf(project.directory),
          path,
          request,
          [size, mtimeMs, ctimeMs].join(),
        );
  for (const remark of remarks) project.notes.warnings.add(remark);
  return body;
}

async function inline(path: string, request: SeedRequest): Promise<Seed> {
  const { openSeed } = await import('../../data-files/seed-table.js');
  const table = await openSeed(path, request);
  const rows = [];
  for await (const batch of table.batches()) rows.push(...batch);
  return {
    body: { style: 'literal', sql: valuesQuery(table.columns, rows) },
    remarks: table.remarks,
  };
}

/** The file is read again only when it has changed. */
async function stored(
  folder: string,
  path: string,
  request: SeedRequest,
  stamp: string,
): Promise<Seed> {
  const key = hash(JSON.stringify([READER_VERSION, request]));
  const summary = join(folder, `${key}.json`);
  const known = readSummary(summary);
  const before = known?.body.rows && join(folder, known.body.rows.file);
  if (before && known.stamp === stamp && existsSync(before)) return known;

  const { openSeed } = await import('../../data-files/seed-table.js');
  const { writeRowsFile } = await import('../../data-files/rows-file.js');
  const table = await openSeed(path, request);
  const unfinished = join(folder, `${key}.${process.pid}.part`);
  mkdirSync(folder, { recursive: true });
  try {
    const { hash: content, ...counts } = await writeRowsFile(unfinished, table);
    const columns = table.columns.map(({ name, type }) => ({ name, type }));
    const rows = { file: `${key}-${content}.jsonl`, hash: content, columns, ...counts };
    // The comment makes the fingerprint follow the rows.
    const sql = `/* rows ${content} */ ${valuesQuery(columns, [])}`;
    const seed: Seed = { body: { style: 'literal', sql, rows }, remarks: table.remarks };
    if (before) rmSync(before, { force: true });
    renameSync(unfinished, join(folder, rows.file));
    writeFileSync(summary, JSON.stringify({ ...seed, stamp }));
    return seed;
  } finally {
    rmSync(unfinished, { force: true });
  }
}

function readSummary(path: string): (Seed & { readonly stamp: string }) | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Seed & { stamp: string };
  } catch {
    // Absent or damaged: the seed is read again.
    return undefined;
  }
}
