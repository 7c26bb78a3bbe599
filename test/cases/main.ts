// Usage: npm run cases -- [--only REGEX] [--jobs N] [--keep] [--cold] FILE…
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { callInNewProcess, warmCli } from './cli.js';
import { readCases } from './format.js';
import { playCase } from './play.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    jobs: { type: 'string', default: String(availableParallelism()) },
    keep: { type: 'boolean', default: false },
    cold: { type: 'boolean', default: false },
  },
});
const cases = positionals.flatMap(readCases).filter(({ name }) => name.match(values.only));
const unplayed = cases.values();
let passed = 0;

async function playInTurn(): Promise<void> {
  const warm = warmCli();
  for (const each of unplayed) {
    const folder = mkdtempSync(join(tmpdir(), 'tidemark-case-'));
    const fault = await playCase(each, folder, values.cold ? callInNewProcess : warm.call);
    const title = `${basename(each.file)} ${each.name}${values.keep ? ` in ${folder}` : ''}`;
    if (fault === undefined) passed++;
    console.log(fault ? `FAIL ${title}\n${fault.replace(/^/gm, '     ')}` : `ok   ${title}`);
    if (!values.keep) rmSync(folder, { recursive: true });
  }
  warm.close();
}

await Promise.all(Array.from({ length: Number(values.jobs) }, playInTurn));
console.log(`${passed} of ${cases.length} cases passed`);
process.exitCode = passed > 0 && passed === cases.length ? 0 : 1;
