// The player of acceptance cases must itself be able to fail.
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { warmCli } from '../cases/cli.js';
import { readCases } from '../cases/format.js';
import { playCase } from '../cases/play.js';
import { projectFolder } from '../support/folders.js';

const cli = warmCli();
afterAll(cli.close);

const BASE = `=== _days
--- models/days.sql crlf bom
MODEL (name s.days, kind INCREMENTAL_BY_TIME_RANGE (time_column d, batch_size 1), start '2031-03-01');
SELECT @start_date AS d, 1.50 AS n, NULL::text AS note
@ 2031-03-03T06:00Z
=== days < _days
`;

function play(steps: string) {
  const [only] = readCases(join(projectFolder({ 'a.cases': BASE + steps }), 'a.cases'));
  return playCase(only, projectFolder(), cli.call);
}

test('a case whose every expectation holds passes', async () => {
  const fault = await play(`$ run
runs 1
says s\\.days
omits walrus
wrote s.days 2031-03-01/2031-03-02 2031-03-02/2031-03-03
failed s.days nothing
> delete from s.days
  where d = '2031-03-01'
? select n, note from s.days
columns n, note
| 1.5 | NULL
& status
$ TZ=Asia/Tokyo run --select 'no such'
exit 2`);
  expect(fault).toBeUndefined();
});

test.each([
  ['$ run\nexit 1', 'line 7: exit: got 0, not 1'],
  ['$ run --select nope', 'exit: got 2, not 0'],
  ['$ run\nruns 2', 'runs: got 1, not 2'],
  ['$ run\nwrote s.days 2031-03-01/2031-03-02', 'written of s.days'],
  ['$ run\nwrote s.days nothing', 'written of s.days'],
  ['$ run\nfailed s.days 2031-03-01/2031-03-03', 'failed of s.days'],
  ['$ compile\nsays walrus', 'does not say /walrus/'],
  ['$ compile\nomits DAYS', 'it says /DAYS/'],
  ['$ compile\nsings well', 'not an expectation'],
  ['$ TIDEMARK_DEBUG=1 nope\nexit 2', 'stack trace'],
  ['> select nope', 'exit: got'],
  ['? select 10\n| 1', 'rows: got ["10"], not ["1"]'],
  ['? select 1', 'rows: got ["1"], not []'],
  ['? select 1 as a\ncolumns b\n| 1', 'names'],
  ['& nope\n$ compile', 'exit: got 2, not 0'],
  ['& compile', 'no $ follows'],
])('%j fails', async (steps, fault) => {
  expect(await play(steps)).toContain(fault);
});

test('a line that no step takes is refused', () => {
  expect(() => play('? select 1\n1')).toThrow('a.cases:8: no step takes this line');
});
