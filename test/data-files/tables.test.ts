import { expect, test } from 'vitest';
import { explain } from '../../src/base/errors.js';
import { read } from './read.js';

const CLEAN = 'sold,kiosk,price\n2024-03-04,"Pier; 9",1250.5\n2024-03-25,Dock,7.25\n';
const TABLE = {
  columns: ['SOLD DATE', 'KIOSK VARCHAR', 'PRICE NUMBER(18,2)'],
  rows: [
    ['2024-03-04', 'Pier; 9', '1250.5'],
    ['2024-03-25', 'Dock', '7.25'],
  ],
};
const SILENT = /^$/;

test.each([
  ['nothing odd', CLEAN, SILENT],
  ['tabs', CLEAN.replaceAll(',', '\t'), SILENT],
  ['a sep line', `sep=~\n${CLEAN.replaceAll(',', '~')}`, SILENT],
  ['empty lines at the end', `${CLEAN}\n\n`, SILENT],
  ['unused columns', CLEAN.replaceAll('\n', ',,\n'), SILENT],
  ['spaces in the header', CLEAN.replace('sold,kiosk', ' Sold , Kiosk'), SILENT],
  ['exponents', CLEAN.replace('1250.5', '1.2505e+3'), /read as 1250.5/],
  ['blank rows', `\n\n${CLEAN.replaceAll('\n', '\n,,\n')}`, /skipped blank rows \(3\)/],
  ['a title', `Kiosk sales\n${CLEAN}`, /skipped the title above the header on line 2/],
  ['a padded title', `Kiosk sales,,\nprinted in March,,\n,,\n${CLEAN}`, /title/],
  ['a title with a comma', `Kiosk sales, March\n${CLEAN}`, /title/],
  ['a title over semicolons', `Sales, kiosks, March\n${CLEAN.replaceAll(',', ';')}`, /title/],
  ['a space after each comma', CLEAN.replaceAll(',', ', '), /dropped the space/],
  [
    'currency signs',
    CLEAN.replace('1250.5', '€1250.5').replace('7.25', '7.25 €'),
    /read as 1250.5/,
  ],
  [
    'German spellings',
    'sold;kiosk;price\n04.03.2024;"Pier; 9";1.250,5\n25.3.2024;Dock;7,25\n',
    /"04.03.2024" in SOLD, line 2, was read as 2024-03-04.*; "1.250,5"/,
  ],
  [
    'French spellings',
    'sold;kiosk;price\n04/03/2024;"Pier; 9";1\u202f250,5\n25/03/2024;Dock;7,25\n',
    /read as/,
  ],
  [
    'American spellings',
    'sold,kiosk,price\n3/4/2024,Pier; 9,"1,250.5"\n3/25/2024,Dock,7.25\n',
    /read as/,
  ],
  [
    'month names',
    'sold,kiosk,price\n4-Mar-2024,Pier; 9,1250.5\n"March 25, 2024",Dock,7.25\n',
    /read as/,
  ],
])('a file with %s gives the clean rows, and at most one line', async (_, text, remark) => {
  const { table, said } = await read(text);
  expect(table).toEqual(TABLE);
  expect(said).toMatch(remark);
  expect(said).not.toContain('\n');
});

test.each([
  [['1', 'NULL', ' -2 '], 'NUMBER(38,0)', ['1', null, '-2']],
  [['7.0', '8'], 'NUMBER(38,0)', ['7', '8']],
  [['12345678901234567890'], 'NUMBER(37,0)', ['12345678901234567890']],
  [['1.000000000000000001'], 'NUMBER(38,18)', ['1.000000000000000001']],
  [['0.30000000000000004'], 'FLOAT', ['0.30000000000000004']],
  [['1.5', 'NaN'], 'FLOAT', ['1.5', 'nan']],
  [['1.5e-3', '.5'], 'NUMBER(18,4)', ['0.0015', '0.5']],
  [['5%', '12%'], 'NUMBER(38,0)', ['5', '12']],
  [['12/31/4712', '7/4/1776'], 'DATE', ['4712-12-31', '1776-07-04']],
  [['2024.1.5', '2024.03.25'], 'DATE', ['2024-01-05', '2024-03-25']],
  [['TRUE', 'false'], 'BOOLEAN', ['true', 'false']],
  [['10,5', '3'], 'NUMBER(18,1)', ['10.5', '3']],
  [['2024/3/4', '3/25/2024 1:05 PM'], 'TIMESTAMP_NTZ', ['2024-03-04', '2024-03-25 13:05:00']],
  [['2024-03-04T10:00:00.5Z'], 'TIMESTAMP_NTZ', ['2024-03-04 10:00:00.5']],
  [['2024-03-04 10:00 +0530'], 'TIMESTAMP_TZ', ['2024-03-04 10:00:00+05:30']],
])('the column %j is %s', async (cells, type, values) => {
  const { table } = await read(['x;y', ...cells.map((cell) => `${cell};a`)].join('\n'));
  expect([table.columns[0], table.rows.map(([x]) => x)]).toEqual([`X ${type}`, values]);
});

test.each([
  [['007', '12'], SILENT],
  [['+4722334455'], SILENT],
  [['20-11-45', '30-12-80'], SILENT],
  [['01.02.03'], SILENT],
  [['192.168.100.200'], SILENT],
  [['123 456 789'], SILENT],
  [['12e345'], SILENT],
  [['Nan'], SILENT],
  [['09:30:00'], SILENT],
  [['$1', '£2'], /"£2" in X, line 3, makes a column/],
  [['5%', '0.5'], /"0.5" in X/],
  [['1', 'n/a', '3'], /"n\/a" in X, line 3, makes a column/],
  [['2024-02-28', '2024-02-30'], /"2024-02-30"/],
  [['3/25/24'], /stays text.*date_format/],
  [['2024.1.5', '2023.12.1'], /stays text.*date_format/],
  [['1001/2/3', '10-25-4512'], /stays text.*date_format/],
  [['(1.50)'], /makes a column/],
  [['03/04/2024'], /could be 2024-03-04 or 2024-04-03, so the column is text.*date_format/],
  [['1,500'], /could be 1500 or 1.500, so the column is text.*decimal/],
])('the column %j stays as it is written', async (cells, remark) => {
  const { table, said } = await read(['x;y', ...cells.map((cell) => `${cell};a`)].join('\n'));
  expect([table.columns[0], table.rows.map(([x]) => x)]).toEqual(['X VARCHAR', cells]);
  expect(said).toMatch(remark);
});

test.each([
  [',name\nAda,x\nBo,y', 'A|NAME', 'Ada|x;Bo|y'],
  [',2022,2023\nNO,1,2', 'A|2022|2023', 'NO|1|2'],
  ['2022,2023\n1,2', '2022|2023', '1|2'],
  ['firm,staff\nAcme,9\nTotal,7', 'FIRM|STAFF', 'Acme|9;Total|7'],
  ['n,m\nUnknown,n/a\n1,2', 'N|M', 'Unknown|n/a;1|2'],
  ['a,a\n1,2', 'A|A_2', '1|2'],
  ['a,b,c\n1\n2,3,4', 'A|B|C', '1||;2|3|4'],
  ['a,b\n5" pipe,"Big" Al\n"""Q""\nR",x', 'A|B', '5" pipe|Big Al;"Q"\nR|x'],
  ['Country Name\n\nFrance\nSpain', 'Country', 'France;Spain'],
  ['email\nSmith; John\n1; 2', 'EMAIL', 'Smith; John;1; 2'],
  ['tags\na|b|c\nd|e|f', 'TAGS', 'a|b|c;d|e|f'],
  ['a,b\n"1,500","2,5"', 'A|B', '1500|2,5'],
])('%j is read as dbt reads it, or kept as text', async (text, names, rows) => {
  const { table } = await read(text);
  expect(table.columns.map((column) => column.split(' ')[0]).join('|')).toBe(names);
  expect(table.rows.map((row) => row.join('|')).join(';')).toBe(rows);
});

test.each([
  [
    'a;b;c;d;ip\n01/02/2024;13/02/2024;1.500;0,5;10.200.100.100',
    {},
    ['2024-02-01', '2024-02-13', '1500', '0.5', '10.200.100.100'],
  ],
  [
    'd,e\n01/02/24 10:00,20240325',
    { dateFormat: 'DD/MM/YY HH24:MI' },
    ['2024-02-01 10:00:00', '20240325'],
  ],
  ['d\n20240325', { dateFormat: '%Y%m%d' }, ['2024-03-25']],
  ['n,m\n1.500,"2,5"', { decimal: ',' }, ['1500', '2.5']],
  ['x,y\n"\na,b\n1,2', { skip: 2 }, ['1', '2']],
  [
    'a,b,c,d\n007,(1.5),y,3:45',
    { types: { A: 'int', B: 'float', C: 'boolean', D: 'time' } },
    ['7', '-1.5', 'true', '03:45:00'],
  ],
  ['a,b\n01/02/2024,1.50', { types: { A: 'date', B: 'text' } }, ['2024-01-02', '1.50']],
  [Buffer.from('a\n\xa3\xf3d\x9f', 'latin1'), { encoding: 'windows-1250' }, ['Łódź']],
  [Buffer.from('a\n\x805', 'latin1'), { encoding: 'windows-1252', types: { A: 'text' } }, ['€5']],
])('a setting, a type or another column settles %j', async (text, choices, row) => {
  expect((await read(text, choices)).table.rows).toEqual([row]);
});

test.each(
  [
    ['', /f\.csv: the file has no header/],
    ['1,2\n3,4', /:1: the first row holds values/],
    ['a,b\n"x\ny",1\n\n1,2,3', /:5: this row has 3 values/],
    ['a,b\nx,y,z\np,q,r', /:2: this row has 3 values.*--skip/],
    ['a,b\n1,2\nTotal\n', /:3: this row has 1 values/],
    ['a,b\n0,x\n1,"open\n2,3', /:3: a quoted value is never closed/],
    ['a,b,c\n1,"x,2\n2,y,3\n3,"z",4', /:2: a quote opens here/],
    ['a,b\n1,03/04/2024', /:2: "03\/04\/2024" in column B is ambiguous.*--date-format/],
    ['a;b\n1;1,500', /:2: "1,500" in column B is ambiguous.*--decimal/],
    ['a,b;c\n1,2;3', /delimiter could be.*--delimiter/],
    [Buffer.from('a\nb\n\xa3\xf3d\x9f', 'latin1'), /:3: the encoding.*--encoding/],
    [Buffer.from(`a\n${'é\n'.repeat(50_000)}\0`), /:50002: a NUL/],
    ['{"a": 1}\n{"a": ', /:2: this is not JSON/],
    ['[{"a": 1},\n 2]', /not a JSON object: 2/],
    [`{"a": ${'['.repeat(100_000)}`, /nests past the limit/],
  ].map(([text, message], index) => ({ text, message, index })),
)('a load refuses file $index', async ({ text, message }) => {
  expect(await read(text, { purpose: 'load' }).catch(explain)).toMatch(message);
});

test('a seed of one column says when it could be a table below a title', async () => {
  const text = 'Kiosk sales\n\nkiosk;n\nDock;2';
  expect((await read(text)).said).toMatch(/line 1 could be the header.*delimiter to ";"/);
  expect((await read(text, { delimiter: ';' })).table.rows).toEqual([['Dock', '2']]);
});

test.each([
  ['a,b\n0,w\n1,"x\n\n2,y"\n3,z', 'x\n\n2,y', /look like rows \(1, from line 3\)/],
  ['a\nw\n"x\ny"\nz', 'x\ny', /look like rows \(1, from line 3\)/],
  ['a,b\n0,w\n1,"x\ny"\n3,z', 'x\ny', SILENT],
])('quotes that pair up across the lines of %j make one value', async (text, value, remark) => {
  const { table, said } = await read(text);
  expect(table.rows.map((row) => row.at(-1))).toEqual(['w', value, 'z']);
  expect(said).toMatch(remark);
});

test.each([
  ['123456789', true, 'AT VARCHAR'],
  ['123456000', true, 'AT TIMESTAMP_NTZ'],
  ['123456789', false, 'AT TIMESTAMP_NTZ'],
])('a time that ends in .%s (embedded: %s) is %s', async (fraction, isEmbedded, column) => {
  const time = `2024-03-04 10:00:00.${fraction}`;
  const { table } = await read(`at\n${time}`, { isEmbedded });
  expect(table).toEqual({ columns: [column], rows: [[time]] });
});
