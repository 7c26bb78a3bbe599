import { expect, test } from 'vitest';
import { PAGE, withCurrentTables } from '../../scripts/change-tables.js';
import { PAGES } from '../support/manual.js';

const page = PAGES.get(PAGE);

test('the tables of what is followed are those that decide gives', async () => {
  expect(page, 'run: npx tsx scripts/update-manual.ts').toBe(await withCurrentTables(page));
});

test('a cell that was edited by hand is put right', async () => {
  const edited = page.replace(/(\| `mirror` +\| )followed/, '$1reported');
  expect(edited).not.toBe(page);
  expect(await withCurrentTables(edited)).toBe(page);
});

test('a page without its markers is refused, so that the check cannot pass by doing nothing', () =>
  expect(withCurrentTables('# Changes\n')).rejects.toThrow('lost the comments'));
