import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { enterProject, query, quietly, ROOT, show } from './cli.js';
import { LAST_DAY } from './story.js';

export const CORRECTED_AT = '1998-08-03 07:00';

const COPY = join('.tidemark', 'demo-mirror');

/** None of these changes gets a new load time, so no filter of a model could find it. */
const CORRECTIONS = `
  update raw.orders set o_orderstatus = 'P', o_orderdate = dateadd(day, -40, o_orderdate)
    where mod(o_orderkey, 997) = 1 and o_orderdate >= '1992-03-01';
  delete from raw.orders where mod(o_orderkey, 997) = 2;
  delete from raw.lineitem where mod(l_orderkey, 997) = 2;
  update raw.customer set c_nationkey = iff(c_nationkey = 0, 1, c_nationkey - 1) where mod(c_custkey, 47) = 5`;

/** The setting goes into a copy, so that the sample's own files and tables stay as they are. */
function enterMirroredCopy(): void {
  const copy = join(ROOT, COPY);
  rmSync(copy, { recursive: true, force: true });
  for (const part of ['models', 'tidemark.yml', join('.tidemark', 'environments', 'local')])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  appendFileSync(join(copy, 'tidemark.yml'), '\nhistory: mirror\n');
  enterProject(copy);
}

export function playCorrections(): void {
  console.log(`\nThe story goes on in ${COPY}, a copy with "history: mirror" in its tidemark.yml.`);
  enterMirroredCopy();
  // The first run with the setting compares whole tables, and would put right anything at all.
  quietly('run', '--now', LAST_DAY);
  console.log(
    `\n${CORRECTED_AT}  0.1% of the orders get another date and status, 0.1% are deleted, and 2% of the customers move to another nation.`,
  );
  query(CORRECTIONS);
  show(CORRECTED_AT, 'run');
}
