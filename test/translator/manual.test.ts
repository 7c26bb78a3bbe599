import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import '../../src/adapters/duckdb/index.js';
import { functionNames } from '../../src/translator/functions/index.js';

test('the manual lists exactly the functions that are translated', () => {
  const manual = readFileSync(new URL('../../docs/local-sql.md', import.meta.url), 'utf8');
  const listed = manual.split('## Functions')[1]?.match(/(?<=`)[A-Z][A-Z\d_$]*(?=`)/g);
  expect(listed?.sort()).toEqual(functionNames().sort());
});
