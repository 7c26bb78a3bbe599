import { expect, test } from 'vitest';
import { policyFor } from '../../src/planning/decide.js';
import { compileModels } from './models.js';

// prettier-ignore
const POLICIES = [
  ['merge',            'keep',   'key',   ['rowByRow', 'singleRow']],
  ['mirror',           'mirror', 'key',   ['rowByRow', 'singleRow']],
  ['protected',        'keep',   'key',   ['keepsEveryRow', 'rowByRow', 'singleRow']],
  // A delete+insert key may have many rows, unless a test says that it has one.
  ['replacing',        'keep',   'key',   ['rowByRow']],
  ['replacing_tested', 'keep',   'key',   ['rowByRow', 'singleRow']],
  ['sums',             'keep',   'key',   []],
  ['by_keys',          'mirror', 'key',   []],
  ['append',           'keep',   'row',   ['rowByRow']],
  ['first_wins',       'keep',   'key',   ['insertOnly', 'rowByRow', 'singleRow']],
  ['filtered',         'own',    'key',   ['rowByRow', 'singleRow']],
  ['batches',          'keep',   'batch', ['rowByRow']],
  ['overwrite',        'mirror', 'table', []],
];

test('each kind of model has its history, its unit of write and its traits', async () => {
  const { model } = await compileModels();
  const found = POLICIES.map(([name]) => {
    const { history, unit, ...flags } = policyFor(model(name));
    const traits = Object.keys(flags).filter((flag) => flags[flag]);
    return [name, history, unit, traits.sort()];
  });
  expect(found).toEqual(POLICIES);
});
