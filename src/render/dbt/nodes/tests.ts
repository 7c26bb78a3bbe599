import type { Data } from '../../../manifest/code.js';
import type { Manifest, Test } from '../../../manifest/manifest.js';
import { nodesOf } from '../../lookup.js';
import { subjectOfTest } from '../../scope.js';
import { describeCall, identityOfTest, idsByKey, isUnitTest } from './ids.js';
import { describeBase, withoutNulls } from './models.js';
import { asText, checksumOf, describeInputs, findCalledMacros } from './parts.js';

/** A data test or a unit test, as dbt's manifest has it. */
export function describeTest(manifest: Manifest, test: Test): Data {
  const { body, limit = null, package: home } = test.code;
  const { name, id } = identityOfTest(manifest, test);
  const base = describeBase(manifest, subjectOfTest(test));
  const { nodes, ...inputs } = describeOwnInputs(manifest, test);
  const path = base.original_file_path.split('/').slice(1);
  const place = {
    name,
    unique_id: id,
    package_name: home,
    original_file_path: base.original_file_path,
    path: path.join('/'),
    fqn: [home, ...path.slice(0, -1), name],
    description: base.description,
  };
  if (isUnitTest(test)) {
    const { checksum } = checksumOf(JSON.stringify(body));
    const config = { enabled: true, tags: test.tags, meta: base.meta };
    const dependsOn = {
      macros: [],
      nodes: [idsByKey(manifest).get(`model:${test.owner ?? ''}`) ?? []].flat(),
    };
    return {
      ...place,
      resource_type: 'unit_test',
      model: test.owner ?? '',
      given: [],
      expect: { rows: [] },
      config,
      checksum,
      depends_on: dependsOn,
    };
  }
  const config = {
    where: null,
    meta: {},
    ...withoutNulls(test.code.config),
    enabled: true,
    materialized: 'test',
    tags: test.tags,
    severity: test.severity.toUpperCase(),
    store_failures: test.storeFailures ? true : null,
    limit,
    fail_calc: test.failCalc,
    warn_if: test.warnIf,
    error_if: test.errorIf,
  };
  const common = {
    ...base,
    ...place,
    ...inputs,
    config,
    alias: name,
    language: 'sql',
    metrics: [],
  };
  if (body.style !== 'generic') {
    const text = 'template' in body ? body.template.text.trim() : '';
    const macros = findCalledMacros(manifest, home, text);
    return { ...common, raw_code: text, checksum: checksumOf(text), depends_on: { macros, nodes } };
  }
  const call = describeCall(manifest, body);
  const macro = `${call.namespace === null ? '' : `${call.namespace}.`}test_${call.name}`;
  const [own = `macro.dbt.test_${call.name}`] = findCalledMacros(manifest, home, `${macro}(`);
  const target = idsByKey(manifest).get(body.target) ?? '';
  const [kind, tested = ''] = body.target.split(/[:.]/);
  return {
    ...common,
    raw_code: `{{ ${macro}(**_dbt_generic_test_kwargs) }}`,
    checksum: { name: 'none', checksum: '' },
    // Readers take the last for the node that it tests.
    depends_on: { macros: [own], nodes: [...nodes.filter((it) => it !== target), target] },
    column_name: asText(body.arguments.column_name),
    file_key_name: `${kind ?? ''}s.${tested}`,
    attached_node: kind === 'model' ? target : null,
    test_metadata: call,
  };
}

/** Without what it reads only through an ephemeral model. */
function describeOwnInputs(manifest: Manifest, { models, sources }: Test) {
  const inlined = models
    .flatMap((name) => nodesOf(manifest).models.get(name) ?? [])
    .filter(({ build }) => build.kind === 'ephemeral');
  return describeInputs(
    manifest,
    models.filter((name) => !inlined.some(({ parents }) => parents.includes(name))),
    sources.filter((name) => !inlined.some((model) => model.sources.includes(name))),
  );
}
