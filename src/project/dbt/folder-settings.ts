import { isTagged } from '../../base/yaml-tags.js';
import { nearest } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { type Setting, settingName } from './config.js';
import { MAPPINGS } from './known-settings.js';
import type { Package } from './packages.js';
import type { Project } from '../project.js';
import type { YamlNode } from '../files/yaml-node.js';

export type Section = 'models' | 'seeds' | 'snapshots' | 'sources' | 'tests' | 'unit_tests';

interface Folder {
  readonly node: YamlNode;
  readonly settings: readonly Setting[];
  readonly children: ReadonlyMap<string, Folder>;
  /** The names that were looked for in it. */
  readonly asked: Set<string>;
}

/** The `models:`, `seeds:` and other trees of every `dbt_project.yml`. */
export class FolderSettings {
  readonly #trees = new Map<string, Folder[]>();

  constructor(private readonly project: Project) {}

  /** `own` between those of the folders that hold `fqn`. The root project overrides a package. */
  around(section: Section, fqn: readonly string[], own: readonly Setting[]): Setting[] {
    const [root] = this.project.packages;
    const home = this.project.packages.find(({ name }) => name === fqn[0]) ?? root;
    const overrides = home === root ? [] : this.#along(root, section, fqn);
    return [...this.#along(home, section, fqn), ...own, ...overrides];
  }

  /** A misspelt folder would silently leave its models with the defaults. */
  reportUnusedFolders(): void {
    const visit = ({ children, asked }: Folder, path: string): void => {
      for (const [name, child] of children) {
        const isPackage =
          !path.includes('.') && this.project.packages.some((it) => it.name === name);
        const closest = isPackage || asked.has(name) ? name : nearest(name, asked);
        if (closest === name) visit(child, `${path}.${name}`);
        else if (closest === undefined && (path.includes('.') || asked.size === 0)) {
          this.project.notes.ignore(child.node.at, `${path}.${name}`);
        } else {
          // The first level holds package names, and a wrong one loses every setting below it.
          const meant = closest ?? this.project.packages[0].name;
          this.project.notes.warn(
            child.node.at,
            `${path}.${name} matches nothing; did you mean "${meant}"?`,
          );
        }
      }
    };
    for (const section of ['models', 'seeds', 'snapshots', 'sources', 'tests'] as const) {
      for (const tree of this.#treesOf(this.project.packages[0], section)) visit(tree, section);
    }
  }

  #along(home: Package, section: Section, fqn: readonly string[]): Setting[] {
    return this.#treesOf(home, section).flatMap((tree) => {
      const settings = [...tree.settings];
      let folder: Folder | undefined = tree;
      for (const name of fqn) {
        if (folder?.children.size) folder.asked.add(name);
        folder = folder?.children.get(name);
        settings.push(...(folder?.settings ?? []));
      }
      return settings;
    });
  }

  #treesOf(home: Package, section: Section): Folder[] {
    const key = `${home.name} ${section}`;
    const trees =
      this.#trees.get(key) ??
      (section === 'tests' ? ['tests', 'data_tests'] : [section]).map((name) =>
        this.#read(home.yaml.get(name), home.name),
      );
    this.#trees.set(key, trees);
    return trees;
  }

  #read(node: YamlNode, packageName: string): Folder {
    const settings: Setting[] = [];
    const children = new Map<string, Folder>();
    for (const [key, child] of node.entries()) {
      if (child.absent && !key.startsWith('+')) continue;
      const isValue = !isRecord(child.value) || isTagged(child.value);
      if (key.startsWith('+') || isValue || isMappingSetting(key, child)) {
        settings.push(this.project.yamlSetting(key, child, packageName));
      } else children.set(key, this.#read(child, packageName));
    }
    return { node, settings, children, asked: new Set() };
  }
}

/** A folder may be called `docs` or `meta`; then it holds `+` settings. */
const isMappingSetting = (key: string, node: YamlNode): boolean =>
  MAPPINGS.has(settingName(key)) &&
  (key === 'grants' || !Object.keys(node.mapping()).some((name) => name.startsWith('+')));
