import { graphOf, modelsNamed } from '../../manifest/graph.js';
import { runTest, type TestResult, withSession } from '../../runner/index.js';
import { withDeferral } from '../change/prepare.js';
import type { Command } from '../context.js';
import { counted, print, say } from '../output/print.js';
import { chooseNodes, type SelectionOptions } from '../selection.js';
import { parseVars } from '../start-run.js';

interface Options extends SelectionOptions {
  readonly vars?: string | undefined;
  readonly failFast?: boolean | undefined;
}

export default (async (context, _args, options) => {
  const vars = parseVars(context, options.vars);
  const { manifest: own, faults } = await context.compile(vars);
  const nodes = await chooseNodes(context, own, options, vars);
  const tests = nodes.flatMap(({ test }) => test ?? []);
  // A test that cannot be compiled is not among them, and must not count as passed.
  const isChosen = (input: string) => nodes.some(({ key }) => key === input);
  const fault = faults.find(({ inputs }) => !options.select || inputs.some(isChosen));
  if (fault) throw fault.error;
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
      for (const test of tests) {
        const result = await runTest(render, session, test);
        done.push(result);
        if (options.failFast && ['failed', 'error'].includes(result.status)) break;
      }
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
}) satisfies Command<Options>;
