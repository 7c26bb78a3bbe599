import { appendFileSync, readFileSync } from 'node:fs';

const IGNORED = ['node_modules/', '.tidemark/', 'cdk.out/', 'target/'];

export const IGNORE_FILE = `${IGNORED.join('\n')}\n`;

/** Adds to a `.gitignore` the folders that it does not name yet, and says whether there were any. */
export function completeIgnoreFile(path: string): boolean {
  const text = readFileSync(path, 'utf8');
  const bare = (line: string) => line.trim().replace(/^!?(\*\*)?\/?|\/\**$/g, '');
  const named = text.split('\n').map(bare);
  const missing = IGNORED.filter((folder) => !named.includes(bare(folder)));
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const start = text === '' || text.endsWith('\n') ? '' : end;
  if (missing.length > 0) appendFileSync(path, start + missing.join(end) + end);
  return missing.length > 0;
}
