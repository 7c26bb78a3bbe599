// Holds what a command did against the lines below it. Each check throws when it is not met.
import { deepStrictEqual, fail, ok } from 'node:assert';
import type { Outcome } from './cli.js';

const ENDS_IN_A_PLACE = /(?:^|\\n) +at .*(?:node:\S+|\.[cm]?[jt]s):\d+:\d+/m;

const expectEqual = (subject: string, got: unknown, wanted: unknown) =>
  deepStrictEqual(
    got,
    wanted,
    `${subject}: got ${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`,
  );

/** Gives the JSON document that every command prints, unless it fails. */
export function expectExit({ code, stdout, stderr }: Outcome, wanted = 0) {
  const ending = `${stderr}${stdout}`.trim().slice(-600);
  ok(code === wanted, `exit: got ${code}, not ${wanted}, after\n${ending}`);
  ok(!ENDS_IN_A_PLACE.test(stderr + stdout), `it printed a stack trace\n${ending}`);
  return code !== 0 && stdout.trim() === '' ? undefined : JSON.parse(stdout);
}

/** `start/end` for each stretch of time that the ranges cover. */
function stretchesOf(ranges: string[][]): string[] {
  const toIso = (text: string) => new Date(text).toISOString();
  const sorted = ranges.map((ends) => ends.map(toIso)).sort();
  const stretches: string[][] = [];
  for (const [start, end] of sorted) {
    const last = stretches.at(-1);
    if (!last || last[1] < start) stretches.push([start, end]);
    else if (last[1] < end) last[1] = end;
  }
  return stretches.map((ends) => ends.join('/'));
}

function expectRanges(runs, field: 'written' | 'failed', [name, ...wanted]: string[]): void {
  const got: string[][] = [];
  for (const model of runs.flatMap(({ models }) => models))
    if (model.name === name)
      for (const { start, end } of model[field] ?? []) got.push([start, end]);
  const ranges = wanted.flatMap((range) => (range === 'nothing' ? [] : [range.split('/')]));
  expectEqual(`${field} of ${name}`, stretchesOf(got), stretchesOf(ranges));
}

export function expectCommand(outcome: Outcome, lines: string[]): void {
  const expectations = lines.map((line) => line.split(' '));
  const [, exit = 0] = expectations.find(([verb]) => verb === 'exit') ?? [];
  const document = expectExit(outcome, Number(exit));
  for (const [verb, ...words] of expectations) {
    ok(words.length > 0, `"${verb}" expects nothing`);
    const isSaid = () => new RegExp(words.join(' '), 'is').test(outcome.stdout + outcome.stderr);
    switch (verb) {
      case 'exit':
        break;
      case 'says':
        ok(isSaid(), `it does not say /${words.join(' ')}/`);
        break;
      case 'omits':
        ok(!isSaid(), `it says /${words.join(' ')}/`);
        break;
      case 'runs':
        expectEqual('runs', document.runs.length, Number(words.join(' ')));
        break;
      case 'wrote':
        expectRanges(document.runs, 'written', words);
        break;
      case 'failed':
        expectRanges(document.runs, 'failed', words);
        break;
      default:
        fail(`"${verb}" is not an expectation`);
    }
  }
}

/** 1.50 is 1.5, and 2.0 is 2. */
const withoutZeros = (text: string) =>
  /^-?\d+\.\d*$/.test(text) ? text.replace(/0*$/, '').replace(/\.$/, '') : text;

export function expectRows(outcome: Outcome, lines: string[]): void {
  const { columns, rows } = expectExit(outcome);
  const wanted: string[] = [];
  const showRow = (cells: string[]) => cells.map(withoutZeros).join(' | ');
  for (const line of lines) {
    if (line.startsWith('|'))
      wanted.push(
        showRow(
          line
            .split('|')
            .slice(1)
            .map((cell) => cell.trim()),
        ),
      );
    else expectEqual('names', `columns ${columns.join(', ')}`.toLowerCase(), line.toLowerCase());
  }
  const got = rows.map((row) => row.map((value) => value ?? 'NULL'));
  for (const value of got.flat()) expectEqual(`the type of ${value}`, typeof value, 'string');
  expectEqual('rows', got.map(showRow), wanted);
}
