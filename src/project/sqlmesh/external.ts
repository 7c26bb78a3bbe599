import type { Manifest, Source } from '../../manifest/manifest.js';
import { listFiles } from '../files/listing.js';
import type { Project } from '../project.js';
import { firstYaml } from './config-file.js';
import { partsOf, sourceOf } from './names.js';

/** The tables that `external_models.yaml` and `external_models/` declare. */
export function readExternalModels(project: Project, manifest: Manifest): Source[] {
  const more = listFiles(project.directory, ['external_models'], () => false).filter(
    ({ extension }) => /^ya?ml$/.test(extension),
  );
  const files = [
    ['external_models.yaml', 'external_models.yml', 'schema.yaml'],
    ...more.map(({ file }) => [file]),
  ];
  const documents = files
    .map((names) => firstYaml(project, names))
    .filter(({ file, value }) => file !== 'schema.yaml' || Array.isArray(value));
  return documents
    .flatMap((document) => document.items())
    .flatMap((node) => {
      const gateway = node.get('gateway');
      if (!gateway.absent && gateway.text() !== manifest.code.sqlmesh?.gateway) return [];
      const name = project.rendered(node.get('name'), manifest.code.package);
      // SQLMesh writes this file with every name quoted, in the case that its engine folds to.
      const parts = partsOf(name.text().replaceAll('`', '"'))?.map((part) =>
        part.replace(/^"([a-z_][a-z\d_]*|[A-Z_][A-Z\d_]*)"$/, '$1'),
      );
      if (!parts) throw name.wrong('the name of a table', 'write schema.table');
      if (!node.get('audits').absent)
        project.notes.warn(node.get('audits').at, 'audits of an external model are not run');
      const columns = node
        .get('columns')
        .entries()
        .map(([column, type]) => [column, { name: column, data_type: type.value }] as const);
      return sourceOf(manifest, parts, Object.fromEntries(columns));
    });
}
