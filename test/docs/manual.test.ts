import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS, RUN_FLAGS } from '../../src/cli/commands/index.js';
import { PAGES } from '../support/manual.js';

const anchors = (text) =>
  [...text.matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-'),
  );
const longFlags = (flags = []) => flags.map(([names]) => /--[\w-]+/.exec(names)[0]);

test.each([...PAGES.keys()])(
  '%s links only to what exists, and names only real scripts',
  (page) => {
    const text = PAGES.get(page);
    for (const [link, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)) {
      const target = path === '' ? page : join(dirname(page), path);
      expect(existsSync(target), link).toBe(true);
      if (anchor) expect(anchors(PAGES.get(target)), link).toContain(anchor);
    }
    for (const [, path] of text.matchAll(/`((?:src|functions|infra|scripts|docs)\/[\w./-]*)`/g))
      expect(existsSync(path), path).toBe(true);
    const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
    for (const [, script] of text.matchAll(/npm run ([\w:-]+)/g))
      expect(scripts).toHaveProperty([script]);
    expect(text).not.toMatch(/npm (install|i) tidemark\b/);
  },
);

test('the README leads to every page', () => {
  expect(
    [...PAGES.keys()].slice(1).filter((page) => !PAGES.get('README.md').includes(`(${page})`)),
  ).toEqual([]);
});

test.each(COMMANDS.map(({ usage, flags }) => [usage.split(' ')[0], flags]))(
  'the reference has the flags of %s',
  (name, flags) => {
    const row = new RegExp(`^\\| \`${name}[ \`].*`, 'm').exec(PAGES.get('docs/reference.md'))[0];
    const listed = [
      ...(row.match(/(?<=`)--[\w-]+/g) ?? []),
      ...(row.includes('those of `run`') ? longFlags(RUN_FLAGS) : []),
    ];
    expect(listed.sort()).toEqual(longFlags(flags).sort());
  },
);
