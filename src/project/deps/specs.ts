import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Data } from '../../manifest/code.js';
import { InputError, type Place } from '../../base/errors.js';
import { FILTERS } from '../../render/dbt/functions.js';
import {
  fail,
  hostFunction,
  parseTemplate,
  renderTemplate,
  TemplateError,
  toText,
} from '../../template/index.js';
import { asFlag } from '../dbt/config.js';
import { readDbtYaml } from '../dbt/packages.js';
import type { YamlNode } from '../files/yaml-node.js';

/** One entry of `packages.yml` or of the lock. */
export type PackageSpec = {
  /** As written, without the values of variables: for messages and for the lock. */
  readonly written: Data;
  readonly at: Place;
} & (
  | {
      readonly kind: 'hub';
      readonly id: string;
      readonly ranges: readonly string[];
      readonly prerelease: boolean;
    }
  | {
      readonly kind: 'git';
      readonly url: string;
      readonly revision?: string | undefined;
      readonly subdirectory?: string | undefined;
    }
  | { readonly kind: 'tarball'; readonly url: string }
  | { readonly kind: 'local'; readonly path: string }
);

/** The variables that a file may read. A downloaded package gets none, so it cannot send one anywhere. */
export type Variables = Readonly<Record<string, string | undefined>>;

const GIT_HOSTS: Readonly<Record<string, string>> = { github: 'github.com', gitlab: 'gitlab.com' };

/** The entries of a project's `packages.yml` or `dependencies.yml`. */
export function listPackageEntries(folder: string): YamlNode[] {
  return ['packages.yml', 'dependencies.yml']
    .filter((file) => existsSync(join(folder, file)))
    .flatMap((file) => readDbtYaml(folder, file).get('packages').items());
}

export function renderEntryText(
  text: string,
  { file, line = 1 }: Place,
  variables: Variables,
): string {
  const reader = (name: string, values: Variables) =>
    hostFunction(name, ['var', 'default?'], (key, otherwise) => {
      const value = Object.hasOwn(values, toText(key)) ? values[toText(key)] : otherwise;
      return (
        value ?? fail(`${name}('${toText(key)}') has no value here`, 'export it, or give a default')
      );
    });
  const names = new Map([
    ['env_var', reader('env_var', variables)],
    ['var', reader('var', {})],
  ]);
  try {
    return renderTemplate(parseTemplate(text, { file, line }), {
      lookup: (name) => names.get(name),
      filters: FILTERS,
    });
  } catch (cause) {
    throw cause instanceof TemplateError
      ? new InputError(cause.message, { hint: cause.hint, cause })
      : cause;
  }
}

export function readSpec(entry: YamlNode, variables: Variables): PackageSpec {
  const { at } = entry;
  const render = (node: YamlNode) => renderEntryText(node.text(), at, variables);
  const text = (key: string) => (entry.get(key).absent ? undefined : render(entry.get(key)));
  const common = { written: entry.mapping(), at };
  const [id, url, path] = [text('package'), text('tarball'), text('local')];
  if (url !== undefined) return { ...common, kind: 'tarball', url };
  if (path !== undefined) return { ...common, kind: 'local', path };
  if (id !== undefined) {
    if (!/^[\w-][\w.-]*\/[\w-][\w.-]*$/.test(id))
      throw entry.get('package').wrong('like dbt-labs/dbt_utils', 'give its owner and its name');
    const version = entry.get('version');
    if (version.absent) throw version.wrong('a version', 'add version: 1.3.0, or a range');
    const prerelease = asFlag(entry.get('install_prerelease').value) ?? false;
    return { ...common, kind: 'hub', id, ranges: version.oneOrMore().map(render), prerelease };
  }
  const git = text('git') ?? findPrivateUrl(text('private'), text('provider') ?? 'github');
  if (git === undefined)
    throw entry.wrong('a package', 'give it package:, git:, tarball: or local:');
  return {
    ...common,
    kind: 'git',
    url: git,
    revision: text('revision'),
    subdirectory: text('subdirectory'),
  };
}

function findPrivateUrl(repository: string | undefined, provider: string): string | undefined {
  const host = Object.hasOwn(GIT_HOSTS, provider) ? GIT_HOSTS[provider] : undefined;
  return repository && host && `git@${host}:${repository}.git`;
}

/** What to call it in a message. An address may hold a token. */
export function describeSpec({ written }: PackageSpec): string {
  const text = ['package', 'git', 'private', 'tarball', 'local']
    .map((key) => written[key])
    .find(Boolean);
  return String(text).replace(/\/\/[^/@]*@/, '//');
}
