import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTextFile } from '../../src/data-files/text-file.js';
import { parseYaml } from '../../src/project/files/yaml-file.js';
import { compile, refusal } from './scratch-project.js';
import { projectFolder } from '../support/folders.js';

function decodeText(bytes: Buffer, file: string): string {
  const path = join(projectFolder(), file);
  writeFileSync(path, bytes);
  return readTextFile(path, file);
}

const TEXT = "select 'Émeu €5' as bird\nfrom pens\n";
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['CRLF', Buffer.from(TEXT.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(TEXT.replaceAll('\n', '\r'))],
  ['UTF-16LE', utf16(`\uFEFF${TEXT}`)],
  ['UTF-16BE', utf16(`\uFEFF${TEXT}`).swap16()],
  ['a final Ctrl-Z', Buffer.from(`${TEXT}\x1a`)],
])('text saved as %s reads the same', (_, bytes) => {
  expect(decodeText(bytes, 'f.sql')).toBe(TEXT);
});

test.each([
  [Buffer.from('a\nb\nK\xf6ln\nc', 'latin1'), /f\.csv:3: .*not UTF-8/],
  [utf16('select 1'), /f\.csv:1: .*NUL/],
  [Buffer.from('a long first line\nb\0c'), /f\.csv:2: .*NUL/],
  [Buffer.concat([Buffer.from('é è\nà'), Buffer.from([0xc3])]), /f\.csv:2: .*not UTF-8/],
])('bytes that are not text are refused (%#)', (bytes, message) => {
  expect(() => decodeText(bytes, 'f.csv')).toThrow(message);
});

test('YAML gives the line of a key, through an alias, or of its nearest parent', () => {
  const { value, lineOf } = parseYaml('a: &x\n  b: [1,\n    2]\nc: *x\nd: { <<: *x }\n', 'f.yml');
  expect(value).toEqual({ a: { b: [1, 2] }, c: { b: [1, 2] }, d: { b: [1, 2] } });
  expect([['a', 'b', 1], ['c', 'b'], ['d', 'nope'], ['nope']].map(lineOf)).toEqual([
    3,
    2,
    5,
    undefined,
  ]);
});

test('no-break spaces in the layout of YAML are spaces, and in its values are kept', () => {
  const text = 'a:\n\u00a0\u00a0-\u00a0b:\u00a0c\u00a0d';
  expect(parseYaml(text, 'f.yml').value).toEqual({ a: [{ b: 'c\u00a0d' }] });
});

test('only dbt files read yes as a boolean and allow a repeated key', () => {
  const text = 'a: 1\na: yes\nn: y';
  expect(parseYaml(text, 'f.yml', { dbt: true }).value).toEqual({ a: true, n: 'y' });
  expect(() => parseYaml(text, 'f.yml')).toThrow(/f\.yml:2/);
});

const doubling = Array.from({ length: 40 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`);

test.each([
  ['a tab', 'a:\n\tb: 1', /f\.yml:2/],
  ['two documents', 'a: 1\n---\nb: 2', /second YAML document/],
  ['aliases that explode', ['k0: &k0 [1]', ...doubling].join('\n'), /alias/],
  ['lists 200 deep', '['.repeat(200) + ']'.repeat(200), /limit of 100 levels/],
  ['lists 20,000 deep', '['.repeat(20_000) + ']'.repeat(20_000), /limit of 100 levels/],
  ['an alias inside itself', 'a: &a [*a]', /limit|alias/],
])('YAML with %s is refused', (_, text, message) => {
  expect(() => parseYaml(text, 'f.yml')).toThrow(message);
});

// Each expected text is what Python prints for PyYAML's value.
const SCALARS = [
  ['1234567890123456789', '1234567890123456789'],
  ['08540', "'08540'"],
  ['0755', '493'],
  ['-1_000', '-1000'],
  ['1:30', '90'],
  ['2.0', '2.0'],
  ['1e3', "'1e3'"],
  ['1.5e+3', '1500.0'],
  ['!!str 7', "'7'"],
  ['No', 'False'],
  ['2026-03-01', 'datetime.date(2026, 3, 1)'],
  ["{ 10: a, 2: b, '1': c }", "{10: 'a', 2: 'b', '1': 'c'}"],
  ['{ a: 1, <<: [{ b: 2, a: 0 }, { b: 3 }] }', "{'b': 2, 'a': 1}"],
];

test('a var means what it means to dbt, and so does what fromyaml reads', async () => {
  const list = `[${SCALARS.map(([written]) => written).join(', ')}]`;
  const { sql } = await compile({
    'dbt_project.yml': `name: zoo\nvars: { all: ${list} }`,
    'models/m.sql': `select $\${{ var('all') }}$$, $\${{ fromyaml("${list}") }}$$`,
  });
  const printed = `$$[${SCALARS.map(([, text]) => text).join(', ')}]$$`;
  expect(await sql('m')).toBe(`select ${printed}, ${printed}`);
});

test("a test's arguments keep their digits, and an anchor may be used often", async () => {
  const tests = '&t [{ accepted_values: { values: [2.0, 9007199254740993] } }]';
  const { testSql } = await compile({
    'models/m.sql': 'select 1 as n',
    'models/m.yml': `models: [{ name: m, columns: [{ name: n, tests: ${tests} }] }]\nanchors: [${'*t, '.repeat(500)}]`,
  });
  expect(await testSql('accepted_values_m_n')).toMatch(/'2\.0',\s*'9007199254740993'/);
});

test('hidden, ignored and unrelated files are no models', async () => {
  const { manifest } = await compile({
    '.dbtignore': '# drafts\nwip/\n*_old.sql\n!keep_old.sql',
    'models/Otters.SQL': 'select 1',
    'models/keep_old.sql': 'select 1',
    'models/._Otters.sql': '\0\x05',
    'models/seals_old.sql': '{{',
    'models/wip/seals.sql': '{{',
    'models/notes.md': '{% docs a %}{% enddocs %}',
    'models/empty.yml': '# nothing yet',
  });
  expect(manifest.models.map(({ name }) => name)).toEqual(['Otters', 'keep_old']);
});

test('a folder with no models is not a project', async () => {
  expect(await refusal({ 'readme.txt': '' })).toMatch(/no models\/ folder/);
});
