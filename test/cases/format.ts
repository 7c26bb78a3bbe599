// Reads a `.cases` file. docs/contributing.md has the format.
import { readFileSync } from 'node:fs';

const MARKS = {
  '---': 'file',
  '@': 'clock',
  '>': 'sql',
  $: 'command',
  '&': 'rival',
  '?': 'query',
} as const;

export interface Step {
  readonly kind: (typeof MARKS)[keyof typeof MARKS];
  /** What follows the mark. */
  readonly head: string;
  /** The lines below it. */
  readonly lines: string[];
  readonly lineNumber: number;
}

export interface Case {
  readonly file: string;
  readonly name: string;
  readonly steps: Step[];
}

function accepts(step: Step, line: string): boolean {
  switch (step.kind) {
    case 'file':
    case 'sql':
    case 'command':
      return true;
    case 'query':
      return line.startsWith('|') || line.startsWith('columns ');
    case 'clock':
    case 'rival':
      return false;
  }
}

export function readCases(file: string): Case[] {
  const cases: Case[] = [];
  const named = (name: string) => cases.find((each) => each.name === name);
  let open: Step | undefined;
  for (const [index, line] of readFileSync(file, 'utf8').split('\n').entries()) {
    const lineNumber = index + 1;
    const refusal = (why: string) => new Error(`${file}:${lineNumber}: ${why}`);
    const mark = line.slice(0, Math.max(0, line.indexOf(' ')));
    const head = line.slice(mark.length + 1);
    if (mark === '===') {
      const [name, base] = head.split(' < ');
      if (named(name)) throw refusal(`there are two cases named ${name}`);
      const inherited = base === undefined ? [] : named(base)?.steps;
      if (!inherited) throw refusal(`no case above is named ${base}`);
      cases.push({ file, name, steps: [...inherited] });
      open = undefined;
    } else if (Object.hasOwn(MARKS, mark)) {
      if (cases.length === 0) throw refusal('this step is in no case');
      open = { kind: MARKS[mark], head, lines: [], lineNumber };
      cases.at(-1).steps.push(open);
    } else if (open?.kind === 'file' || !/^(#|\s*$)/.test(line)) {
      if (!open || !accepts(open, line)) throw refusal('no step takes this line');
      open.lines.push(line);
    }
  }
  return cases.filter(({ name }) => !name.startsWith('_'));
}

/** The words of a command line, in which single quotes keep spaces. */
export const splitWords = (line: string): string[] =>
  (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^'([^']*)'$/, '$1'));

/** A file step's name and bytes. */
export function encodeFile({ head, lines }: Step): Record<string, Buffer> {
  const [name, ...forms] = head.split(' ');
  const has = (form: string) => forms.includes(form);
  const text = [
    has('bom') ? '\ufeff' : '',
    lines.join('\n').trimEnd(),
    has('no-newline') ? '' : '\n',
  ]
    .join('')
    .replaceAll('\n', has('crlf') ? '\r\n' : '\n');
  return { [name]: Buffer.from(text, has('utf16') ? 'utf16le' : 'utf8') };
}
