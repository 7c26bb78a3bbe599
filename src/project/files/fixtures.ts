// What the unit tests of dbt and of SQLMesh share.
import { parse } from 'csv-parse/sync';
import { InputError, messageOf } from '../../base/errors.js';
import type { Test } from '../../manifest/manifest.js';
import type { Fixture, UnitTest } from '../../manifest/unit-test.js';
import type { YamlNode } from './yaml-node.js';

export const rowsFixture = (rows: YamlNode): Fixture => ({
  rows: rows.items().map((row) => row.mapping()),
});

/** An empty value is NULL. The input's columns give the types. */
export function csvFixture(text: string, file: string, delimiter = ','): Fixture {
  try {
    const options = {
      delimiter,
      bom: true,
      skip_empty_lines: true,
      relax_column_count_less: true,
      relax_quotes: true,
    };
    const [header = [], ...records] = parse(text, options);
    const rows = records.map((record) =>
      Object.fromEntries(
        header.map((name, at) => [name.trim(), record[at] === '' ? null : (record[at] ?? null)]),
      ),
    );
    return { rows, isCsv: true };
  } catch (cause) {
    const hint = 'give it a header, and quote any value that holds a comma';
    throw new InputError(`a CSV fixture cannot be read: ${messageOf(cause)}`, {
      hint,
      at: { file },
      cause,
    });
  }
}

export const unitTestOf = (
  name: string,
  file: string,
  packageName: string,
  body: UnitTest,
): Test => ({
  name,
  file,
  models: [body.model],
  sources: [],
  owner: body.model,
  scope: 'unit',
  severity: 'error',
  failCalc: 'count(*)',
  errorIf: '!= 0',
  warnIf: '!= 0',
  tags: [],
  code: { package: packageName, config: {}, body },
});

/** Two models may have unit tests of one name. The later then has its model's name before it. */
export function withUnitTests(tests: readonly Test[], units: readonly Test[]): Test[] {
  const all = new Map(tests.map((test) => [test.name, test]));
  for (const test of units) {
    const name = all.has(test.name) ? `${test.owner ?? ''}.${test.name}` : test.name;
    if (all.has(name))
      throw new InputError(`two unit tests are named ${name}`, {
        hint: 'rename one of them',
        at: test,
      });
    all.set(name, { ...test, name });
  }
  return [...all.values()];
}
