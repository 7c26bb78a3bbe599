import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, expect, test } from 'vitest';
import { QueryError } from '../../src/base/errors.js';
import { cursorOver } from '../../src/translator/cursor.js';
import { isAggregate, type Definition } from '../../src/translator/functions/definition.js';
import { definitionOf, functionNames } from '../../src/translator/functions/index.js';
import type { SessionContext } from '../../src/translator/scope.js';
import { translate } from '../../src/translator/statements/statement.js';
import { examples } from './examples.js';

const unused = (): never => {
  throw new QueryError('these queries read no table');
};
const SESSION: SessionContext = {
  database: 'DEV',
  schema: 'PUBLIC',
  variables: new Map(),
  find: unused,
  hasSchema: unused,
  schemasOf: unused,
  newCreatedMs: unused,
  tokenOf: unused,
  fieldsOf: unused,
  probe: unused,
  values: unused,
};

function translated(expression: string): string | undefined {
  try {
    const plan = translate(cursorOver(`select ${expression} as x`), SESSION);
    return plan.kind === 'query' ? plan.sql : undefined;
  } catch (error) {
    if (error instanceof QueryError) return undefined;
    throw error;
  }
}

const TYPED = ['@::number(9,2)', '@::text', '@::int::variant', '@::int::timestamp_ltz'];
const OTHERS = ['1', "'day'", 'x -> x'];

/** Calls with the most arguments that translate, and `@` in one. A list of types for each place. */
function shapesOf(definition: Definition, name: string): string[][] {
  const most =
    'max' in definition ? Math.min(definition.max, 6) : definition[0].split(' ').indexOf('>');
  const wrap = (call: string) => (isAggregate(definition) ? `(select ${call} as y)` : call);
  for (let length = most; length > 0; length--) {
    const places = Array.from({ length }, (_, place) => {
      const calls = OTHERS.map((other) => {
        const args = Array.from({ length }, (_, at) => (at === place ? '@' : other));
        return wrap(`${name}(${args.join()})`);
      });
      const call = calls.find((it) => translated(it.replace('@', "'1' || 1")));
      return call === undefined ? [] : TYPED.map((value) => call.replace('@', value));
    }).filter((shapes) => shapes.length > 0);
    if (places.length > 0) return places;
  }
  return [];
}

const OPERATORS = [
  '(@::number(9,2) / 3)',
  '(3 / @::number(9,2))',
  '@::float::varchar(30)',
  '@::text::boolean',
  '@::text::timestamp_tz::text',
  '@::variant::array',
  "to_char(@::number(9,2), '9,999.00')",
  "to_char(@::text::timestamp_tz, 'HH24 FF3 TZH')",
  "to_timestamp_tz(@::text, 'YYYY TZH')::text",
  '(@::variant < 1::variant)',
  '(@::int between 1 and 2)',
  "(@::text like any ('a', 'b'))",
  '((@::int, 1) in ((1, 1), (2, 2)))',
  'case @::int when 1 then 2 when 3 then (select 4) end',
  "dateadd(day, 1, convert_timezone('Asia/Tokyo', @::text))::timestamp",
  '(select listagg(distinct @) as y)',
  "(select max(value) from table(split_to_table(@, ',')))",
];

const nest = (shape: string, depth: number, seed = '1'): string =>
  depth === 0 ? seed : shape.replace('@', () => nest(shape, depth - 1, seed));

/** One name for each definition: synonyms share theirs. */
const NAMES = new Map(functionNames().map((name) => [definitionOf(name), name]));
const PLACES = [...NAMES]
  .flatMap(([definition, name]) => (definition ? shapesOf(definition, name) : []))
  .concat(OPERATORS.map((shape) => [shape]));

test('no function or operator writes a volatile or a long argument twice', () => {
  expect(PLACES.length).toBeGreaterThan(300);
  const long = `length('needle${' '.repeat(1000)}')`;
  const repeats = (shape: string, argument: string, sought: string): boolean =>
    (translated(shape.replace('@', argument)) ?? '').split(sought).length > 2;
  expect(PLACES.flat().filter((shape) => repeats(shape, 'random()', 'random()'))).toEqual([]);
  const first = PLACES.map(([shape = '']) => shape);
  expect(first.filter((shape) => repeats(shape, `(select ${long} as z)`, 'needle'))).toEqual([]);
});

test.each([...OPERATORS, 'div0(@, 1)', "split_part(@, '.', 1)", '(select avg(@) as y)'])(
  '%s grows by the same amount at each level',
  (shape) => {
    const [a = 0, b = 0, c = 0] = [15, 25, 35].map(
      (depth) => translated(nest(shape, depth))?.length,
    );
    expect(b).toBeGreaterThan(a);
    expect(c - b).toBe(b - a);
  },
);

const instance = await DuckDBInstance.create(':memory:');
afterAll(() => {
  instance.closeSync();
});

// Some of DuckDB's own functions are macros that repeat an argument, which only its plan shows.
test('nor does DuckDB, once it has expanded its macros', async () => {
  const connection = await instance.connect();
  const counts = new Map<string, number>();
  for (const shapes of PLACES) {
    for (const shape of shapes) {
      const sql = translated(shape.replace('@', 'random()')) ?? 'refused';
      const reader = await connection.runAndReadAll('select json_serialize_plan($1::text)', [sql]);
      const plan = String(reader.getRows()[0]?.[0]);
      if (plan.startsWith('{"error":true')) continue;
      counts.set(shape, plan.split('"random"]').length - 1);
      break;
    }
  }
  expect([...counts].filter(([, count]) => count > 1)).toEqual([]);
  expect([...counts].filter(([, count]) => count === 1).length).toBeGreaterThan(280);
  connection.closeSync();
});

/** Spells out each `<<SHAPE of SEED>>` as that shape nested 25 deep. */
const spellDeep = (sql: string): string =>
  sql.replace(/<<(.*?) of (.*?)>>/g, (_, shape: string, seed: string) => nest(shape, 25, seed));

examples(
  `
select <<div0(@, 1) of n>>, <<nullif(@, 0) of i>>, <<greatest(@, null) of i>> from one ==> 12.500000000000 | 7 | NULL
select <<split_part(@, ' ', 1) of 'a b' || i>>, <<to_json(parse_json(@)) of i>>, <<object_construct('k', @):k of i>> from one ==> a | 7 | 7
select <<dateadd(hour, 2, @) of convert_timezone('Asia/Tokyo', at)>>::text from one ==> 2023-04-03 11:45:10.000 +0900
select <<decode(@, 0, i / 0, 8, (select 8), 7) of i>>, iff(i = 7, 'kept', <<div0(@, 1) of i / 0>>::text) from one ==> 7.000000 | kept
select <<filter(@, x -> x > i) of [5, 9]>>, <<least(@, (select 9)) of i>> from one ==> [9] | 7
select count_if(nullif(COIN, 0) = 0), count_if(decode(COIN, 0, 0, 1, 1) is null), count_if(case COIN when 0 then 0 when 1 then 1 end is null) from many ==> 0 | 0 | 0
select avg(nullif(COIN, 0)), array_agg(distinct nullif(COIN, 0)), count_if(COIN between 1 and 0), listagg(distinct nullif(COIN, 0)) from many ==> 1.000000 | [1] | 0 | 1
select ratio_to_report(COIN) over () from many ==> !random value
select <<div0(@, 1) of k>>, count(*) from many group by <<div0(@, 1) of k>> having <<nullif(@, 0) of sum(k)>> > 0 ==> 1.000000000000 | 250
select k from many group by k having listagg(distinct k) = '1' and array_size(array_except([k], [0])) = 1 ==> 1
`,
  `create table many as select seq4() % 2 as k from table(generator(rowcount => 500));
   create table one as select 7 as i, 12.5::number(10,2) as n, '2023-04-01 00:45:10'::timestamp_ltz as at`,
  (sql) => spellDeep(sql).replaceAll('COIN', 'uniform(0, 1, random())'),
);
