import { didYouMean, InputError } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import type { Manifest, Model, Test } from '../../manifest/manifest.js';
import type { Expectation, Fixture, UnitTest } from '../../manifest/unit-test.js';
import { oneQuery } from '../../render/one-query.js';
import { resolveTable } from '../../render/sqlmesh/resolve.js';
import { DAY_MS } from '../../time/calendar.js';
import { parseInstant } from '../../time/time-text.js';
import { readDbtYaml } from '../dbt/packages.js';
import { csvFixture, rowsFixture, unitTestOf } from '../files/fixtures.js';
import type { YamlNode } from '../files/yaml-node.js';
import type { Project } from '../project.js';
import { partsOf } from './names.js';

/** A list of rows, or a mapping with `rows`, `path` or `query`. */
function readFixture(project: Project, node: YamlNode): Fixture {
  if (Array.isArray(node.value)) return rowsFixture(node);
  const [query, path, rows] = [node.get('query'), node.get('path'), node.get('rows')];
  if (!query.absent) return { sql: oneQuery(query.text(), node.file) };
  const format = node.get('format').value ?? 'yaml';
  if (format !== 'csv' && format !== 'yaml')
    throw node.get('format').wrong('yaml or csv', 'use one of those');
  const columns = node
    .get('columns')
    .entries()
    .map(([name, type]) => [name, type.text()] as const);
  const types = Object.fromEntries(columns);
  if (format === 'csv') {
    const { sep, delimiter = sep } = node.get('csv_settings').mapping();
    const text = path.absent ? rows.text() : project.read(path.text());
    return {
      ...csvFixture(text, node.file, typeof delimiter === 'string' ? delimiter : ','),
      types,
    };
  }
  const listed = path.absent ? rows : readDbtYaml(project.directory, path.text());
  return { ...rowsFixture(isRecord(listed.value) ? listed.get('rows') : listed), types };
}

function findTable(manifest: Manifest, name: string, node: YamlNode) {
  const { model, source } = resolveTable(manifest, partsOf(name) ?? [name]);
  if (model ?? source) return { model, source };
  const known = [...manifest.models, ...manifest.sources].map((it) => it.name);
  throw new InputError(`no model builds or reads a table named "${name}"`, {
    hint: didYouMean(name, known, 'write schema.table'),
    at: node.at,
  });
}

function readTimes(vars: YamlNode): Pick<UnitTest, 'window' | 'nowMs'> {
  const instant = (key: string) => {
    const node = vars.get(key);
    const ms = node.absent ? undefined : parseInstant(node.text());
    if (ms === undefined && !node.absent) throw node.wrong('a date or a time', 'write 2026-03-01');
    return ms;
  };
  // An end with no time of day includes that day.
  const hasTime = !vars.get('end').absent && vars.get('end').text().includes(':');
  const endMs = (instant('end') ?? 0) + (hasTime ? 0 : DAY_MS);
  return {
    window: { startMs: instant('start') ?? 0, endMs },
    nowMs: instant('execution_time') ?? instant('latest') ?? 0,
  };
}

function readUnitTest(
  project: Project,
  manifest: Manifest,
  model: Model,
  node: YamlNode,
): UnitTest {
  const given = node
    .get('inputs')
    .entries()
    .map(([name, rows]): UnitTest['given'][number] => {
      const table = findTable(manifest, name, rows);
      const input = table.model
        ? (`model:${table.model.name}` as const)
        : (`source:${table.source?.name ?? ''}` as const);
      return { input: table.model === model ? 'this' : input, fixture: readFixture(project, rows) };
    });
  const outputs = node.get('outputs');
  const expect = (rows: YamlNode, cte?: string): Expectation => ({
    cte,
    fixture: readFixture(project, rows),
    isPartial: [outputs.value, rows.value].some((it) => isRecord(it) && it.partial === true),
  });
  const expected = [
    ...outputs
      .get('ctes')
      .entries()
      .map(([name, rows]) => expect(rows, name)),
    ...(outputs.get('query').absent ? [] : [expect(outputs.get('query'))]),
  ];
  if (expected.length === 0)
    throw outputs.get('query').wrong('rows', 'give outputs a query or ctes');
  const overrides = { macros: {}, vars: node.get('vars').mapping(), env: {} };
  return {
    style: 'unit',
    model: model.name,
    given,
    expected,
    overrides,
    ...readTimes(node.get('vars')),
  };
}

/** `files` are YAML files in `tests/`, each a mapping from names to tests. */
export function readMeshUnitTests(
  project: Project,
  manifest: Manifest,
  files: readonly YamlNode[],
): Test[] {
  const entries = files.flatMap((file) => file.entries());
  return entries.flatMap(([name, node]) => {
    // Any other mapping here holds the rows that a `path` names.
    if (!isRecord(node.value) || node.get('model').absent) return [];
    const { model } = findTable(manifest, node.get('model').text(), node.get('model'));
    if (!model) throw node.get('model').wrong('a model', 'an external table has no query to test');
    try {
      return unitTestOf(
        name,
        node.file,
        manifest.code.package,
        readUnitTest(project, manifest, model, node),
      );
    } catch (error) {
      project.faults.add([`model:${model.name}`], error);
      return [];
    }
  });
}
