import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { selectModels } from '../../src/manifest/selectors.js';
import { splitStatements, tokenize } from '../../src/sql-text/lexer.js';

const model = (folder, name, parents, more = {}) => ({
  name,
  parents,
  file: `models/${folder}/${name}.sql`,
  fqn: ['zoo', ...folder.split('/'), name],
  type: 'model',
  build: { kind: 'view' },
  tags: [],
  sources: [],
  code: { package: 'zoo', config: {} },
  ...more,
});
const project = {
  code: { package: 'zoo' },
  sources: [{ name: 'pens.cats', tags: [], code: { package: 'zoo', config: {} } }],
  models: [
    model('base', 'cats', [], { sources: ['pens.cats'], tags: ['hourly'] }),
    model('base', 'keepers', []),
    model('marts/food', 'meals', ['cats', 'keepers'], {
      build: { kind: 'table' },
      tags: ['hourly'],
    }),
    model('marts', 'bills', ['meals'], {
      code: { config: { group: 'money', access: 'public', meta: { jobs: ['daily'], pii: true } } },
    }),
  ],
};
const select = (text, exclude = []) =>
  selectModels(project, { select: [text], exclude })
    .map(({ name }) => name)
    .join(' ');

test.each([
  ['bills cats', 'cats bills'],
  ['+bills', 'cats keepers meals bills'],
  ['1+bills', 'meals bills'],
  ['cats+1', 'cats meals'],
  ['@cats', 'cats keepers meals bills'],
  ['marts', 'meals bills'],
  ['marts.food', 'meals'],
  ['zoo.marts.*', 'meals bills'],
  ['models/base/', 'cats keepers'],
  ['path:models/marts/bills.sql', 'bills'],
  ['tag:hourly,marts', 'meals'],
  ['source:pens+', 'cats meals bills'],
  ['source:pens.cats+1', 'cats'],
  ['config.materialized:table', 'meals'],
  ['*l*s', 'meals bills'],
  ['[a-c]??s', 'cats'],
  ['source:pens', ''],
  ['meals.sql', 'meals'],
  ['package:this,group:money', 'bills'],
  ['access:protected', 'cats keepers meals'],
  ['config.meta.jobs:daily', 'bills'],
  ['config.meta.pii:True', 'bills'],
  ['version:none,base', 'cats keepers'],
])('%s selects %s', (text, names) => {
  expect(select(text)).toBe(names);
});

test('an exclusion may name an unused tag, but not a misspelt model', () => {
  expect(select('*', ['meals+', 'tag:never'])).toBe('cats keepers');
  expect(() => select('*', ['maels'])).toThrow(
    expect.objectContaining({ hint: 'did you mean "meals"?' }),
  );
});

test.each(['', '++cats', 'cats,', 'colour:red', 'tag:never', 'state:modified'])(
  '"%s" is refused',
  (text) => {
    expect(() => select(text)).toThrow(InputError);
  },
);

const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));

test('any selector gives models or a plain refusal', () => {
  const selectors = textOf(
    '+',
    '@',
    '*',
    ',',
    ' ',
    ':',
    '.',
    '/',
    '(',
    '[',
    '\\',
    '9',
    'cats',
    'tag',
    'path',
    'constructor',
    '__proto__',
    '\n',
    '\0',
  );
  fc.assert(
    fc.property(selectors, (text) => {
      try {
        expect(select(text)).toMatch(/^[a-z ]*$/);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 5, numRuns: 3000 },
  );
});

test.each([
  ["a ';' b; c", ["a ';' b", 'c']],
  ["a 'x\\';' ; b 'y'';'", ["a 'x\\';'", "b 'y'';'"]],
  ['a $$;$$ ";" /*;*/ b; -- ;\n;', ['a $$;$$ ";" /*;*/ b']],
  ['a // ;\nb', ['a // ;\nb']],
  ["a 'open; b", ["a 'open; b"]],
])('the statements of %j', (sql, statements) => {
  expect(splitStatements(sql)).toEqual(statements);
});

test('any text splits into tokens that give it back, and into statements that split no further', () => {
  const scripts = textOf(
    "'",
    '"',
    '$$',
    '$',
    '\\',
    ';',
    '--',
    '//',
    '/*',
    '*/',
    '\n',
    ' ',
    'a',
    '1.',
    '😀',
    '\ud800',
  );
  fc.assert(
    fc.property(scripts, (sql) => {
      expect(
        tokenize(sql)
          .map(({ text }) => text)
          .join(''),
      ).toBe(sql);
      for (const statement of splitStatements(sql))
        expect(splitStatements(statement)).toEqual([statement]);
    }),
    { seed: 6, numRuns: 3000 },
  );
});
