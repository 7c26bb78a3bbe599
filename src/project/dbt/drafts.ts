import type { ModelCode, PythonCode, TemplateCode } from '../../manifest/code.js';
import { InputError } from '../../base/errors.js';
import type { Model } from '../../manifest/manifest.js';
import { BLOCK_TAGS, hasJinja } from '../../render/dbt/templates.js';
import { listDefinitions } from '../../template/index.js';
import type { ProjectFile } from '../files/listing.js';
import { readPythonModel } from './python-model.js';
import type { Package } from './packages.js';
import type { Project } from '../project.js';
import type { Described, Properties } from './properties.js';
import type { YamlNode } from '../files/yaml-node.js';

/** A dbt-style model, seed or snapshot, before its settings are read. */
export interface Draft {
  readonly type: Model['type'];
  readonly name: string;
  readonly home: Package;
  readonly file: string;
  readonly folders: readonly string[];
  /** Absent for a seed. */
  readonly template?: TemplateCode | undefined;
  /** The whole file, for finding lines. */
  readonly text: string;
  readonly python?: PythonCode | undefined;
  /** What makes it impossible to run. */
  readonly unsupported?: string | undefined;
  readonly described?: Described | undefined;
  readonly version?: (NonNullable<ModelCode['version']> & { readonly node: YamlNode }) | undefined;
}

/** `taken` are the files that another style has read. */
export function readDrafts(project: Project, { nodes }: Properties, taken: ReadonlySet<string>) {
  const versions = new Map<string, Draft['version']>([...nodes.values()].flatMap(versionsOf));
  return project.packages.flatMap((home) => {
    const free = (files: readonly ProjectFile[]) => files.filter(({ file }) => !taken.has(file));
    const drafts: Draft[] = [
      ...free(home.files.model).flatMap((file) => modelIn(project, home, file)),
      ...free(home.files.seed).flatMap((file) => seedIn(home, file)),
      ...free(home.files.snapshot).flatMap((file) => snapshotsIn(project, home, file)),
      ...[...nodes.values()].flatMap((entry) => (entry.home === home ? yamlSnapshot(entry) : [])),
    ];
    return drafts.map((draft): Draft => {
      const key = `${home.name}.${draft.name}`;
      const version = draft.type === 'model' ? versions.get(key) : undefined;
      return {
        ...draft,
        version,
        described: nodes.get(version ? `${home.name}.${version.of}` : key),
      };
    });
  });
}

function modelIn(project: Project, home: Package, each: ProjectFile): Draft[] {
  const { file, folders, stem, extension } = each;
  if (extension !== 'sql' && extension !== 'py') return [];
  const text = project.read(file);
  const draft = { type: 'model', name: stem, home, file, folders, text } as const;
  if (extension === 'sql') return [{ ...draft, template: { file, line: 1, text } }];
  if (!/^\s*(def\s+model\s*\(|@model\b)/m.test(text)) return [];
  return [{ ...draft, ...readPythonModel(file, text) }];
}

const seedIn = (home: Package, { file, folders, stem, extension }: ProjectFile): Draft[] =>
  extension === 'csv' ? [{ type: 'seed', name: stem, home, file, folders, text: '' }] : [];

function snapshotsIn(project: Project, home: Package, each: ProjectFile): Draft[] {
  const { file, stem, extension } = each;
  if (extension !== 'sql') return [];
  const text = project.read(file);
  const blocks = listDefinitions(text, { file, blockTags: BLOCK_TAGS }).filter(
    ({ tag }) => tag === 'snapshot',
  );
  if (blocks.length === 0) project.notes.ignore({ file }, 'a file with no snapshot block');
  return blocks.map(({ name, body, bodyLine }) => {
    const template = { file, line: bodyLine, text: body };
    return { type: 'snapshot', name, home, file, folders: [...each.folders, stem], text, template };
  });
}

function yamlSnapshot({ name, home, node, folders }: Described): Draft[] {
  const relation = node.get('relation');
  if (relation.absent) return [];
  const call = relation.text();
  if (!/^(\{\{\s*)?(ref|source)\s*\(/.test(call)) {
    const hint = "write ref('model') or source('name', 'table')";
    throw new InputError(`the relation "${call}" is not a ref or a source`, {
      hint,
      at: relation.at,
    });
  }
  const text = `select * from ${hasJinja(call) ? call : `{{ ${call} }}`}`;
  const template = { file: node.file, line: relation.at.line ?? 1, text };
  return [{ type: 'snapshot', name, home, file: node.file, folders, text: '', template }];
}

/** By `package.file-stem`. */
function versionsOf({ name, home, node }: Described) {
  const all = node
    .get('versions')
    .items()
    .map((each) => ({ v: each.get('v').text(), node: each }));
  const highest = all.map(({ v }) => v).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const chosen = node.get('latest_version');
  const latestV = chosen.absent ? highest.at(-1) : chosen.text();
  if (all.length > 0 && !highest.some((v) => v === latestV))
    throw chosen.wrong(
      `one of the versions ${highest.join(', ')}`,
      'add that version under "versions:"',
    );
  return all.flatMap((each) => {
    const version = { ...each, of: name, latest: each.v === latestV };
    const definedIn = each.node.get('defined_in');
    const stems = definedIn.absent
      ? [`${name}_v${each.v}`, ...(version.latest ? [name] : [])]
      : [definedIn.text()];
    return stems.map((stem) => [`${home.name}.${stem}`, version] as const);
  });
}
