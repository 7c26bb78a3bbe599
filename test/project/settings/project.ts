import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { explain, InputError } from '../../../src/base/errors.js';
import { projectFolder, writeFiles } from '../../support/folders.js';

/** A new folder named `harbour`, with these files. */
export function folderWith(files: Record<string, string>): string {
  const directory = join(projectFolder({}), 'harbour');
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
