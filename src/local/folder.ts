import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../base/errors.js';
import { checkFormat, FORMATS } from '../base/formats.js';
import { explainDiskFault } from './damage.js';

const LOCK_POLL_MS = 100;

/** An environment's part of `.tidemark/`, held by this process alone. */
export interface LocalFolder {
  readonly state: string;
  readonly warehouse: string;
  release(): Promise<void>;
}

/** Waits until no other command has the folder, and calls `onWait` once if one does. */
export async function holdFolder(
  project: string,
  environment: string,
  onWait: () => void,
): Promise<LocalFolder> {
  const root = join(project, '.tidemark');
  checkRoot(root);
  const folder = join(root, 'environments', environment);
  mkdirSync(folder, { recursive: true });
  // LevelDB takes a lock of the operating system's, which goes the moment that its process does.
  // A lock file would keep the next command waiting after a kill.
  const { ClassicLevel } = await import('classic-level');
  let [hasWaited, isRemade] = [false, false];
  for (;;) {
    const lock = new ClassicLevel(join(folder, 'lock'));
    try {
      await lock.open();
      return {
        state: join(folder, 'state'),
        warehouse: join(folder, 'warehouse'),
        release: () => lock.close(),
      };
    } catch (error) {
      if ((error as { cause?: { code?: string } }).cause?.code !== 'LEVEL_LOCKED') {
        if (isRemade || explainDiskFault(error)) throw error;
        clearLock(lock.location);
        isRemade = true;
        continue;
      }
      if (!hasWaited) onWait();
      hasWaited = true;
      await sleep(LOCK_POLL_MS);
    }
  }
}

/** A lock holds no data. The file that is locked stays, in case another command has just taken it. */
function clearLock(path: string): void {
  if (!statSync(path).isDirectory()) rmSync(path);
  else
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      if (entry.name !== 'LOCK' || !entry.isFile())
        rmSync(join(path, entry.name), { recursive: true, force: true });
    }
}

function checkRoot(root: string): void {
  const marker = join(root, 'format');
  if (existsSync(marker)) {
    const text = readFileSync(marker, 'utf8').trim();
    if (/^\d+$/.test(text)) {
      checkFormat('folder', '.tidemark/', Number(text));
      return;
    }
    throw new InputError('.tidemark/format does not hold a number', {
      hint: `write ${FORMATS.folder} in it, or delete .tidemark/ to start afresh`,
    });
  }
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, '.gitignore'), '*\n');
  writeFileSync(`${marker}.${process.pid}`, `${FORMATS.folder}\n`);
  renameSync(`${marker}.${process.pid}`, marker);
}
