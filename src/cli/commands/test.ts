import { graphOf, modelsNamed } from '../../manifest/graph.js';
import { selectTests } from '../../manifest/test-selectors.js';
import { runTest, type TestResult, withSession } from '../../runner/index.js';
import { withDeferral, withoutState } from '../change/prepare.js';
import type { Command } from '../context.js';
import { counted, print, say } from '../output/print.js';
import type { RunOptions } from './run.js';
import { parseVars } from '../start-run.js';

export default (async (context, _args, { select, exclude = [], vars }) => {
  const given = { select, exclude, vars: parseVars(context, vars) };
  const { manifest: own } = await context.compile(given.vars);
  const chosen = (await withoutState(context, own, given)) ?? { select: [], exclude: [] };
  const excluded = new Set(selectTests(own, chosen.exclude));
  const tests = (chosen.select ? selectTests(own, chosen.select) : own.tests).filter(
    (test) => !excluded.has(test),
  );
  const owners = new Set(tests.flatMap(({ owner }) => owner ?? []));
  const manifest = await withDeferral(context, own, modelsNamed(graphOf(own), owners));
  const results = await withSession(
    await context.warehouse(),
    { tag: { kind: 'test' } },
    async (session) => {
      const render = {
        manifest,
        runId: 'test',
        nowMs: context.clock.nowMs(),
        fullRefresh: false,
        warehouse: session,
        say: (_: string, text: string) => {
          say(text);
        },
      };
      const done: TestResult[] = [];
      for (const test of tests) done.push(await runTest(render, session, test));
      return done;
    },
  );
  const notPassed = results.filter(({ status }) => status !== 'passed');
  print(context, { tests: results }, () => [
    ...notPassed.map(
      ({ name, status, detail }) =>
        `${status} ${name}: ${status === 'error' ? (detail ?? '') : counted(Number(detail), 'failing row')}`,
    ),
    `${results.length - notPassed.length} of ${counted(results.length, 'test')} passed.`,
  ]);
  return notPassed.every(({ status }) => status === 'warned') ? 0 : 1;
}) satisfies Command<RunOptions>;
