import { writeFiles } from '../support/folders.js';
import { type Call, callInNewProcess, type Outcome } from './cli.js';
import { expectCommand, expectExit, expectRows } from './expectations.js';
import { type Case, encodeFile, splitWords, type Step } from './format.js';

/** Plays a case in an empty folder, and gives its first fault, if it has one. */
export async function playCase(
  { steps }: Case,
  cwd: string,
  callCli: (call: Call) => Promise<Outcome>,
): Promise<string | undefined> {
  const flags = ['--json'];
  const rivals: Call[] = [];

  function callOf(words: string[]): Call {
    const first = words.findIndex((word) => !/^[A-Z_]+=/.test(word));
    const env = Object.fromEntries(words.slice(0, first).map((word) => word.split('=')));
    return { cwd, env, args: [...words.slice(first), ...flags] };
  }

  async function playStep(step: Step): Promise<unknown> {
    const { head, lines } = step;
    switch (step.kind) {
      case 'file':
        return writeFiles(cwd, encodeFile(step));
      case 'clock':
        return flags.splice(1, 2, '--now', head);
      case 'sql':
        return expectExit(await callCli(callOf(['sql', [head, ...lines].join('\n')])));
      case 'query':
        return expectRows(await callCli(callOf(['sql', head])), lines);
      case 'rival':
        return rivals.push(callOf(splitWords(head)));
      case 'command': {
        const calls = [callOf(splitWords(head)), ...rivals.splice(0)];
        // A warm process would be done before its rivals had started.
        const call = calls.length > 1 ? callInNewProcess : callCli;
        const [own, ...others] = await Promise.all(calls.map((each) => call(each)));
        expectCommand(own, lines);
        return others.map((outcome) => expectExit(outcome));
      }
    }
  }

  if (steps.length === 0) return 'it has no steps';
  for (const step of steps) {
    try {
      await playStep(step);
    } catch (error) {
      return `line ${step.lineNumber}: ${error.message}`;
    }
  }
  return rivals.length > 0 ? 'no $ follows its last &' : undefined;
}
