import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { explain, InputError } from '../../../src/base/errors.js';
import { writeFiles } from '../../support/folders.js';

const scratch = mkdtempSync(join(tmpdir(), 'tidemark-settings-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A new folder named `harbour`, with these files. */
export function folderWith(files: Record<string, string>): string {
  const directory = join(mkdtempSync(join(scratch, 'p')), 'harbour');
  mkdirSync(directory);
  writeFiles(directory, files);
  return directory;
}

/** What the user reads when `attempt` is refused. */
export function refusal(attempt: () => unknown): string {
  try {
    attempt();
  } catch (error) {
    if (error instanceof InputError) return explain(error);
    throw error;
  }
  return 'nothing was refused';
}
