import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { commandLineOn } from '../support/command-line.js';
import { FERRY } from '../support/ferry.js';
import { writeFiles } from '../support/folders.js';

async function listenForLineage() {
  const events = [];
  const server = createServer(async (request, response) => {
    events.push(JSON.parse(await text(request)));
    response.end();
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  return { events, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/lineage` };
}

test('a run leaves its results, its comments and its lineage, and a later one compares with them', async () => {
  const { events, url } = await listenForLineage();
  const { directory, json, run, rows } = commandLineOn({
    ...FERRY,
    'tidemark.yml': `environments: { local: { openlineage: { url: '${url}' } } }`,
  });
  expect(await run('build')).toMatchObject({ code: 1, fares: 'succeeded' });
  const { results } = JSON.parse(readFileSync(join(directory, 'target/run_results.json'), 'utf8'));
  expect(Object.fromEntries(results.map((it) => [it.unique_id, it.status]))).toMatchObject({
    'model.ferry.fares': 'success',
    'test.ferry.small_takings': 'fail',
  });
  expect(
    await rows(`select comment from information_schema.tables where table_name = 'FARES' union all
      select comment from information_schema.columns where table_name = 'FARES' and comment is not null`),
  ).toEqual(['One row for each trip.', "What the cars' drivers paid."]);
  const ofFares = events.filter(({ job }) => job.name === 'ferry.fares');
  expect([events[0], ...ofFares, events.at(-1)].map((it) => it.eventType)).toEqual([
    'START',
    'START',
    'COMPLETE',
    'FAIL',
  ]);
  expect(ofFares[1]).toMatchObject({
    run: { facets: { parent: { run: { runId: events[0].run.runId } } } },
    inputs: [{ name: 'DEV.PUBLIC.TRIPS' }],
    outputs: [{ name: 'DEV.PUBLIC.FARES', outputFacets: { outputStatistics: { rowCount: 2 } } }],
  });

  const state = ['--state', join(directory, 'before')];
  cpSync(join(directory, 'target'), join(directory, 'before'), { recursive: true });
  const listed = async (selector: string) =>
    (await json('ls', '-s', selector, '--indirect-selection', 'empty', ...state)).nodes.map(
      (it) => it.name,
    );
  expect(await listed('state:modified')).toEqual([]);
  expect(await listed('result:fail')).toEqual(['small_takings']);
  writeFiles(directory, {
    'macros/fare.sql': '{% macro fare() %}1 + 1 * 4{% endmacro %}',
    'models/new.sql': 'select 1 as n',
  });
  expect(await listed('state:modified')).toEqual(['fares', 'new']);
  expect(await listed('state:modified.body')).toEqual(['new']);
  const slim = ['-s', 'state:modified', '--skip-tests', '--schema', 'pr', '--defer', ...state];
  expect(await run('build', ...slim)).toEqual({ code: 0, fares: 'succeeded', new: 'succeeded' });
  expect(await rows('select sum(paid) from pr.fares')).toEqual(['18']);
});
