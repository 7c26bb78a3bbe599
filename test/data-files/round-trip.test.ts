import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectFolder } from '../support/folders.js';
import { read } from './read.js';

const word = fc.string({ unit: fc.constantFrom(...'abŁé词🙂 ,;|\t"\'\\\n'), maxLength: 8 });
const VALUES = {
  text: word.map((text) => `x${text}y`),
  code: fc.oneof(
    fc.nat(999).map((n) => `0${n}`),
    fc.constantFrom('20-11-45', '01.02.03', '192.168.100.200'),
  ),
  whole: fc.bigInt(-(10n ** 25n), 10n ** 25n).map(String),
  amount: fc
    .tuple(fc.integer({ min: -9e6, max: 9e6 }), fc.nat(99))
    .map(([a, b]) => `${a}.${String(b).padStart(2, '0')}`),
  date: fc
    .integer({ min: 0, max: 30_000 })
    .map((day) => new Date(day * 864e5).toISOString().slice(0, 10)),
  flag: fc.boolean().map(String),
};
type Kind = keyof typeof VALUES;

const tables = fc
  .array(fc.constantFrom(...(Object.keys(VALUES) as Kind[])), { minLength: 1, maxLength: 4 })
  .map((kinds): Kind[] => ['whole', ...kinds])
  .chain((kinds) => {
    const cells = kinds.map((kind, at) => (at === 0 ? VALUES[kind] : fc.option(VALUES[kind])));
    return fc.record({
      kinds: fc.constant(kinds),
      rows: fc.array(fc.tuple(...cells), { minLength: 2, maxLength: 6 }),
    });
  });

const ways = fc.record({
  format: fc.constantFrom(',', ';', '\t', '|', 'lines', 'array'),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  encoding: fc.constantFrom('utf8', 'marked', 'utf16le'),
  dates: fc.constantFrom('$1-$2-$3', '$1/$2/$3', '$3.$2.$1', '$3/$2/$1', '$2/$3/$1'),
  title: fc.constantFrom('', 'Sales by kiosk\n\n'),
  gap: fc.constantFrom('\n', '\n\n'),
  isGrouped: fc.boolean(),
  quotesAll: fc.boolean(),
  isPacked: fc.boolean(),
});
type Way = typeof ways extends fc.Arbitrary<infer T> ? T : never;

function spell(kind: Kind, value: string, { format, dates, isGrouped }: Way): string {
  if (kind === 'date') return value.replace(/(\d+)-(\d+)-(\d+)/, dates);
  if (kind !== 'amount' || format.length > 1) return value;
  const grouped = isGrouped ? value.replace(/\B(?=(\d{3})+\.)/g, ',') : value;
  return format === ';' ? grouped.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.')) : grouped;
}

function save(kinds: Kind[], rows: (string | null)[][], way: Way): string {
  const { format, title, gap, quotesAll } = way;
  const names = kinds.map((kind, at) => `${kind}_${at}`);
  const spelt = rows.map((row) => row.map((value, at) => value && spell(kinds[at], value, way)));
  if (format.length > 1) {
    const member = (value: string | null, at: number) =>
      `"${names[at]}": ${/whole|amount|flag/.test(kinds[at]) ? value : JSON.stringify(value)}`;
    const objects = spelt.map((row) => `{${row.map(member).join(', ')}}`);
    return format === 'array' ? `[\n${objects.join(',\n')}\n]` : objects.join(gap);
  }
  const cell = (value: string | null) =>
    value && (quotesAll || /["\n]/.test(value) || value.includes(format))
      ? `"${value.replaceAll('"', '""')}"`
      : value;
  return title + [names, ...spelt].map((row) => row.map(cell).join(format)).join(gap);
}

test('a table comes back whole, however it was saved', async () => {
  const folder = projectFolder();
  const property = fc.asyncProperty(tables, ways, async ({ kinds, rows }, way) => {
    const text = save(kinds, rows, way).replaceAll('\n', way.lineEnd);
    const bytes =
      way.encoding === 'utf8'
        ? Buffer.from(text)
        : Buffer.from(`\uFEFF${text}`, way.encoding === 'marked' ? 'utf8' : 'utf16le');
    const choices = { folder, purpose: 'load', name: way.isPacked ? 'f.gz' : 'f' } as const;
    const content = way.isPacked ? gzipSync(bytes) : bytes;
    const { table } = await read(content, choices).catch((error) => {
      // The one refusal that is right: nothing tells the day from the month, until the user does.
      expect(error.hint).toContain('--date-format');
      return read(content, {
        ...choices,
        dateFormat: way.dates.replace('$1', 'YYYY').replace('$2', 'MM').replace('$3', 'DD'),
      });
    });
    expect(table.rows).toEqual(rows);
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 18),
    numRuns: Number(process.env.RUNS ?? 120),
  });
});
