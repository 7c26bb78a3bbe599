import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { parseTable } from '../../src/data-files/formats/csv.js';

const CLEAN = 'sold,kiosk,price\n2024-03-04,"Pier; 9",1250.5\n2024-03-25,Dock,7.25\n';

test('infers types and folds plain names', () => {
  expect(parseTable(CLEAN, 'f.csv')).toEqual({
    columns: [
      { name: 'SOLD', type: 'DATE' },
      { name: 'KIOSK', type: 'VARCHAR' },
      { name: 'PRICE', type: 'NUMBER(18,2)' },
    ],
    rows: [
      ['2024-03-04', 'Pier; 9', '1250.5'],
      ['2024-03-25', 'Dock', '7.25'],
    ],
  });
});

test.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['no last newline', CLEAN.trimEnd()],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ['pipes', CLEAN.replaceAll(',', '|')],
  ['a sep line', `sep=~\n${CLEAN.replaceAll(',', '~')}`],
  ['blank rows', `\n\n${CLEAN.replaceAll('\n', '\n,,\n\n')}`],
  ['a title', `Kiosk sales\n${CLEAN}`],
  ['a padded title', `Kiosk sales,,\nprinted in March,,\n,,\n${CLEAN}`],
  ['a title with a comma', `Kiosk sales, March\n\n${CLEAN}`],
  ['a title with a comma, directly above', `Kiosk sales, March\n${CLEAN}`],
  ['a title with commas over semicolons', `Sales, kiosks, March\n${CLEAN.replaceAll(',', ';')}`],
  ['a space after each comma', CLEAN.replaceAll(',', ', ')],
  ['currency signs', CLEAN.replace('1250.5', '€1250.5').replace('7.25', '7.25 €')],
  ['unused columns', CLEAN.replaceAll('\n', ',,\n')],
  ['spaces in the header', CLEAN.replace('sold,kiosk', ' Sold , Kiosk')],
  ['German spellings', 'sold;kiosk;price\n04.03.2024;"Pier; 9";1.250,5\n25.3.2024;Dock;7,25\n'],
  [
    'French spellings',
    'sold;kiosk;price\n04/03/2024;"Pier; 9";1\u202f250,5\n25/03/2024;Dock;7,25\n',
  ],
  ['American spellings', 'sold,kiosk,price\n3/4/24,Pier; 9,"1,250.5"\n3/25/24,Dock,7.25\n'],
  ['month names', 'sold,kiosk,price\n4-Mar-2024,Pier; 9,1250.5\n"March 25, 2024",Dock,7.25\n'],
])('reads a file with %s like the clean one', (_, text) => {
  expect(parseTable(text, 'f.csv')).toEqual(parseTable(CLEAN, 'f.csv'));
});

test.each([
  [['007', '12'], 'VARCHAR', ['007', '12']],
  [['+4722334455'], 'VARCHAR', ['+4722334455']],
  [['1', 'NULL', ' -2 '], 'NUMBER(38,0)', ['1', null, '-2']],
  [['12345678901234567890'], 'NUMBER(37,0)', ['12345678901234567890']],
  [['1.5e3', '2'], 'FLOAT', ['1.5e3', '2']],
  [['TRUE', 'false'], 'BOOLEAN', ['true', 'false']],
  [['10,5', '3'], 'NUMBER(18,1)', ['10.5', '3']],
  [['(1.50)', '2.5-', '１２'], 'NUMBER(18,2)', ['-1.50', '-2.5', '12']],
  [['$1', '£2'], 'VARCHAR', ['$1', '£2']],
  [['1.2.10'], 'VARCHAR', ['1.2.10']],
  [['2024-02-30'], 'VARCHAR', ['2024-02-30']],
  [['2024/3/4', '3/25/2024 1:05 PM'], 'TIMESTAMP_NTZ', ['2024-03-04', '2024-03-25 13:05:00']],
  [['2024-03-04T10:00:00.5Z'], 'TIMESTAMP_NTZ', ['2024-03-04 10:00:00.5']],
  [['2024-03-04 10:00 +0530'], 'TIMESTAMP_TZ', ['2024-03-04 10:00:00+05:30']],
  [['09:30:00'], 'TIME', ['09:30:00']],
])('reads the single column %j as %s', (cells, type, values) => {
  const { columns, rows } = parseTable(['x', ...cells].join('\n'), 'f.csv');
  expect([columns[0]?.type, rows.flat()]).toEqual([type, values]);
});

test('lets one column settle the convention of another', () => {
  const { rows } = parseTable('a;b;c;d\n01/02/2024;13/02/2024;1.500;0,5', 'f.csv');
  expect(rows).toEqual([['2024-02-01', '2024-02-13', '1500', '0.5']]);
});

test('keeps chosen columns as written', () => {
  const { rows } = parseTable('a,b\n01/02/2024,1.50', 'f.csv', { keepsText: () => true });
  expect(rows).toEqual([['01/02/2024', '1.50']]);
});

test.each([
  ['', /f\.csv: the file has no header/],
  ['1,2\n3,4', /:1: the first row holds values/],
  ['a,A\n1,2', /:1: two columns are called "A"/],
  ['a,b\n"x\ny",1\n\n1,2,3', /:5: this row has 3 values/],
  ['a,b\n1,2,3\n4,5,6', /:2: this row has 3 values/],
  ['a,b\n1,2\nTotal\n', /:3: this row has 1 values/],
  ['a,b\n1,"open\n2,3', /never closed/],
  ['a,b\n1,03/04/2024', /:2: "03\/04\/2024" in column B is ambiguous/],
  ['a;b\n1;1,500', /:2: "1,500" in column B is ambiguous/],
  ['a,b\n1,2\n3,4\nTotal,6', /:4: the last row looks like a total/],
  ['a,b\nkg,EUR\n1,2\n3,4', /:2: this row looks like units/],
  ['a,b;c\n1,2;3', /delimiter could be/],
])('refuses %j', (text, message) => {
  expect(() => parseTable(text, 'f.csv')).toThrow(message);
  expect(() => parseTable(text, 'f.csv')).toThrow(InputError);
});
