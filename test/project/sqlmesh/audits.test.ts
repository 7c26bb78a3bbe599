import { expect, test } from 'vitest';
import { BUILT_IN_AUDITS } from '../../../src/project/sqlmesh/built-in-audits.js';
import { compile } from '../scratch-project.js';
import { BY_DAY, MAY_2, oneModel, openWarehouse } from './mesh.js';

const warehouse = await openWarehouse();

// Each audit with values of `a` that pass it and values that fail it. `b` counts the rows from 1.
const EXAMPLES = [
  ['not_null(columns := (a, b))', '1, 2', '1, NULL'],
  ['not_null(columns = [a], condition := b > 1)', 'NULL, 1', '1, NULL'],
  ['forall(criteria := (a > 0, a < b + 5))', '1, 2', '1, 9'],
  ['accepted_values(column := a, is_in := [1, 2])', '1, NULL', '3'],
  ['not_accepted_values(column := a, is_in := (1, 2))', '3', '2'],
  ['accepted_range(column := a, min_v := 1, max_v := 3)', '1, 3', '4'],
  ['accepted_range(column := a, min_v := 1, inclusive := false)', '2, 99', '1'],
  ['not_empty_string(column := a)', "'x'", "''"],
  ['string_length_equal(column := a, v := 2)', "'ab'", "'abc'"],
  ['string_length_between(column := a, max_v := 2)', "'a'", "'abc'"],
  ['valid_uuid(column := a)', "'0A1b2c3d-0000-4000-8000-123456789abc'", "'0a1b2c3d'"],
  ['valid_url(column := a)', "'https://example.org/a'", "'https://exa mple'"],
  ['valid_email(column := a)', "'a.b@example.org'", "'a@b'"],
  ['valid_http_method(column := a)', "'GET'", "'GETS'"],
  ["match_regex_pattern_list(column := a, patterns := ('x.', 'y+'))", "'xa', 'yy'", "'z'"],
  ["not_match_regex_pattern_list(column := a, patterns := ('x.'))", "'z'", "'xa'"],
  ["match_like_pattern_list(column := a, patterns := ('x%', 'y%'))", "'ya'", "'z'"],
  ["not_match_like_pattern_list(column := a, patterns := ('x%'))", "'z'", "'xa'"],
  ['number_of_rows(threshold := 1)', '1, 1', '1'],
  ['at_least_one(column := a)', 'NULL, 1', 'NULL'],
  ['not_constant(column := a)', '1, 2', '1, 1'],
  ['not_null_proportion(column := a, threshold := 0.5)', '1, 1, NULL', '1, NULL'],
  ['mean_in_range(column := a, min_v := 1, max_v := 2)', '0, 3', '3, 3'],
  ['stddev_in_range(column := a, max_v := 2)', '1, 2', '1, 9'],
  ['unique_values(columns := (a, b))', '1, 2', '1, 1'],
  ['unique_combination_of_columns(columns := (a, b > 1))', '1, 1', '1, 1, 1'],
  ['sequential_values(column := a, interval := 2)', '3, 1, 5', '1, 2'],
  ['z_score(column := a, threshold := 1.4)', '1, 2, 3', '1, 1, 1, 50'],
  ['mutually_exclusive_ranges(lower_bound_column := b, upper_bound_column := a)', '2, 7', '3, 7'],
  ['kl_divergence(column := a, target_column := b, threshold := 0.1)', '2, 1', '1, 1'],
  ['chi_square(column_a := a, column_b := b > 2, critical_value := 1)', '1, 1, 2, 2', '1, 2, 1, 2'],
] as const;

const rowsOf = (values: string): string =>
  `(select * from (values ${values
    .split(', ')
    .map((value, index) => `(${value}, ${index + 1})`)
    .join(', ')}) as v (a, b))`;

test('every built-in audit has an example', () => {
  expect(new Set(EXAMPLES.map(([call]) => call.replace(/\(.*/, '')))).toEqual(
    new Set(BUILT_IN_AUDITS.keys()),
  );
  expect(BUILT_IN_AUDITS.size).toBe(29);
});

test.each(EXAMPLES)('%s', async (call, good, bad) => {
  const { manifest, testSql } = await compile(oneModel(`audits (${call})`));
  const fails = async (values: string) => {
    const sql = await testSql(manifest.tests[0]?.name ?? '', {
      inputs: { 'model:port.m': rowsOf(values) },
    });
    return (await warehouse.query(sql)).rows.length > 0;
  };
  expect([await fails(good), await fails(bad)]).toEqual([false, true]);
});

test('audits come from files, the model and the defaults, each with its severity and reach', async () => {
  const { manifest, testSql } = await compile({
    'config.yaml': 'model_defaults:\n  audits: ["not_null_non_blocking(columns := seen)"]',
    'audits/all.sql': `AUDIT (name low, defaults (floor = 0)); SELECT * FROM @this_model WHERE @c < @floor AND d = @end_ds;
      AUDIT (name whole, blocking false); SELECT * FROM port.m;
      AUDIT (name alone, standalone true); SELECT * FROM raw.tides`,
    ...oneModel(
      `${BY_DAY}, assertions (low(c := n), low(c := k, floor := 2, blocking := false), whole, inline)`,
      'SELECT @start_ds AS seen; AUDIT (name inline); SELECT 1 FROM @this_model t',
    ),
  });
  expect(
    manifest.tests.map(({ name, severity, scope, owner }) =>
      [name, severity, scope, owner].join(' '),
    ),
  ).toEqual([
    'not_null_non_blocking_port_m warn batch port.m',
    'low_port_m error batch port.m',
    'low_port_m_2 warn batch port.m',
    'whole_port_m warn table port.m',
    'inline_port_m error batch port.m',
    'alone warn table ',
  ]);
  expect(
    await testSql('low_port_m', { window: MAY_2, inputs: { 'model:port.m': '(new rows)' } }),
  ).toBe("SELECT * FROM (new rows) AS m WHERE n < 0 AND d = '2026-05-02'");
});
