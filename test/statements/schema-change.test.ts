import { expect, test } from 'vitest';
import { reconcile } from '../../src/statements/ddl/schema-change.js';

const one = (type) => [{ name: 'C', type }];

test.each([
  ['ignore', 'VARCHAR(5)', 'VARCHAR(9)', 'VARCHAR(9)'],
  ['fail', 'VARCHAR(5)', 'VARCHAR', 'VARCHAR'],
  ['fail', 'VARCHAR', 'VARCHAR(9)', undefined],
  ['fail', 'VARCHAR', 'VARCHAR', undefined],
  ['fail', 'NUMBER(12,4)', 'NUMBER(9,1)', undefined],
  ['fail', 'FLOAT', 'NUMBER(9,1)', undefined],
  ['append_new_columns', 'NUMBER(5,2)', 'NUMBER(9,1)', undefined],
  ['sync_all_columns', 'NUMBER(5,2)', 'NUMBER(9,1)', 'NUMBER(10,2)'],
  ['sync_all_columns', 'NUMBER(5,2)', 'NUMBER(38,0)', 'NUMBER(38,2)'],
])('under %s, a %s column that gets %s becomes %s', (mode, has, gets, becomes) => {
  expect(reconcile(mode, one(has), one(gets)).alterations).toEqual(
    becomes ? [`alter column "C" set data type ${becomes}`] : [],
  );
});

test.each([
  ['fail', 'NUMBER(5,2)', 'NUMBER(9,1)'],
  ['sync_all_columns', 'NUMBER(9,1)', 'NUMBER(9,2)'],
  ['sync_all_columns', 'DATE', 'TIMESTAMP_NTZ'],
])('under %s, a %s column refuses %s', (mode, has, gets) => {
  expect(() => reconcile(mode, one(has), one(gets))).toThrow(`C from ${has} to ${gets}`);
});
