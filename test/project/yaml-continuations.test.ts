import { expect, test } from 'vitest';
import { parseYaml } from '../../src/project/files/yaml-file.js';
import { readSettings } from '../../src/project/settings/index.js';
import { projectFolder } from '../support/folders.js';

const read = (text: string) => parseYaml(text, 'p.yml', { dbt: true });

// Each expected value is what PyYAML, which dbt uses, gives.
test.each([
  ['- note: "one\n  two: x"\n  n: 1', [{ note: 'one two: x', n: 1 }]],
  ["a:\n  note: 'it''s\n\nlate'", { a: { note: "it's\nlate" } }],
  ["a:\n  v: [\n  'x]', it's, # y's\n'z'\n]\n  n: 1", { a: { v: ['x]', "it's", 'z'], n: 1 } }],
  ['a:\n  m: {\n  n: 1,\n  }', { a: { m: { n: 1 } } }],
  ['a: "x"# why\nb: [1]# why', { a: 'x', b: [1] }],
  ['sql: |\n  "a\n  b"\nv: [\n1]', { sql: '"a\nb"\n', v: [1] }],
  ["a: plain\n  'tis so\nv: [\n'x']", { a: "plain 'tis so", v: ['x'] }],
])('reads %j as dbt does', (text, value) => {
  expect(read(text).value).toEqual(value);
});

test('lines keep their numbers, and a real fault is still named', () => {
  expect(read('a: "one\ntwo"\nb: 1').lineOf(['b'])).toBe(3);
  expect(() => read('a: 1\nb: "one\nc: 2')).toThrow(/p\.yml:\d: invalid YAML/);
});

test('the project takes its name from a dbt_project.yml that repeats a key', () => {
  const directory = projectFolder({
    'dbt_project.yml': 'name: zoo\nmodels: {}\nmodels: {}',
    'models/m.sql': 'select 1',
  });
  expect(readSettings(directory).settings.name).toBe('zoo');
});
