import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { commandLineOn } from '../support/command-line.js';
import { FERRY } from '../support/ferry.js';
import { writeFiles } from '../support/folders.js';

test("dbt's schemas, dbt-artifacts-parser, dbt's --state and its docs site read the artifacts", async () => {
  const { directory, json } = commandLineOn(FERRY);
  await json('build');
  await json('docs', 'generate');
  await json('source', 'freshness');
  const state = join(directory, 'state');
  cpSync(join(directory, 'target'), state, { recursive: true });
  writeFiles(directory, { 'models/loads.sql': `${FERRY['models/loads.sql']} where true` });
  const selectors = ['state:new', 'state:modified.body', 'result:fail'];
  const site = execFileSync(
    process.env.TIDEMARK_PYTHON ?? 'python3',
    ['test/slow/dbt-readers.py', directory, state, ...selectors],
    {
      encoding: 'utf8',
      env: { ...process.env, DO_NOT_TRACK: '1' },
    },
  );
  expect(JSON.parse(readFileSync(join(directory, 'seen.json'), 'utf8'))).toEqual({
    manifest: [],
    run_results: [],
    catalog: [],
    sources: [],
    'state:new': [],
    'state:modified.body': ['loads'],
    'result:fail': ['small_takings'],
  });

  // And the other way: what dbt wrote is a state that Tidemark finds nothing changed from.
  const { nodes } = await json(
    'ls',
    '-s',
    'state:modified',
    '--state',
    join(directory, 'dbt-target'),
  );
  expect(nodes.map(({ name }) => name)).toEqual([]);

  cpSync(site.trim().split('\n').at(-1), join(state, 'index.html'));
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.route('**/*', (route) => {
    const { host, pathname } = new URL(route.request().url());
    const isOwn = host === '127.0.0.1' && /\.(html|json)$/.test(pathname);
    return isOwn ? route.fulfill({ path: join(state, pathname) }) : route.abort();
  });
  await page.goto('http://127.0.0.1/index.html#!/model/model.ferry.fares');
  for (const shown of ['One row for each trip.', 'NUMBER(38,0)'])
    await page.getByText(shown).first().waitFor();
});
