import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Invocation } from '../artifacts/metadata.js';
import { InputError } from '../base/errors.js';
import { isRecord } from '../base/is-record.js';
import { readTextFile } from '../data-files/text-file.js';
import type { Data } from '../manifest/code.js';
import { findTargetPath, readProjectYaml } from '../project/dbt/packages.js';
import { type Clock, newId } from '../runner/index.js';

export const findTargetFolder = (directory: string): string =>
  resolve(directory, findTargetPath(readProjectYaml(directory, '.')));

/** A reader sees the old file or the new one, never a part. */
export function writeArtifact(directory: string, name: string, document: unknown): string {
  const folder = findTargetFolder(directory);
  const draft = join(folder, `.${name}.${process.pid}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, JSON.stringify(document));
  renameSync(draft, join(folder, name));
  return join(folder, name);
}

export function readArtifact(folder: string, name: string): Data {
  const path = join(folder, name);
  const hint =
    '--state names a folder with the artifacts of an earlier run, such as a copy of target/';
  if (!existsSync(path)) throw new InputError(`there is no ${path}`, { hint });
  try {
    const document: unknown = JSON.parse(readTextFile(path));
    if (isRecord(document) && isRecord(document.metadata)) return document;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new InputError(`${path} is not an artifact of dbt or Tidemark`, { hint });
}

/** For the artifacts of a command that starts no run. */
export const createInvocation = (
  clock: Clock,
  command: string,
  startedAtMs = clock.nowMs(),
): Invocation => ({
  id: `${command}-${newId()}`,
  startedAtMs,
  nowMs: clock.nowMs(),
});
