import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

const CLI = process.env.TIDEMARK_CLI ?? `${ROOT}dist/cli.js`;

/** Rows stay in the warehouse. A command that held them in JavaScript would die of this limit. */
const HEAP_MB_MAX = 300;

let project = ROOT;

/** Later commands run in this folder. */
export function enterProject(folder: string): void {
  project = folder;
}

function call(args: readonly string[], shown: boolean): { stdout: string; stderr: string } {
  const { status, stdout, stderr, error } = spawnSync(
    process.execPath,
    [`--max-old-space-size=${HEAP_MB_MAX}`, CLI, ...args],
    { cwd: project, encoding: 'utf8' },
  );
  if (status === 0) return { stdout, stderr };
  if (shown) console.log(stderr + stdout);
  throw new Error(
    `tidemark ${args[0] ?? ''} failed${shown ? '' : `: ${error?.message ?? stderr}`}`,
  );
}

/** Runs a command at the story's time, shows it with what it said, and gives the number of runs that it started. */
export function show(now: string, ...args: string[]): number {
  console.log(`  $ tidemark ${args.join(' ')}`);
  const { stdout, stderr } = call([...args, '--now', now, '--json'], true);
  console.log(stderr.trimEnd().replace(/^/gm, '    '));
  return (JSON.parse(stdout) as { runs: unknown[] }).runs.length;
}

export function quietly(...args: string[]): void {
  call(args, false);
}

export function query(sql: string): string[][] {
  return (JSON.parse(call(['sql', sql, '--json'], false).stdout) as { rows: string[][] }).rows;
}
