import { didYouMean, InputError } from '../base/errors.js';
import { graphOf, withAncestors, withDescendants } from './graph.js';
import type { Manifest, Model } from './manifest.js';

type Project = Pick<Manifest, 'models' | 'sources'>;

export interface Selection {
  /** Without any, every model. Spaces unite, and commas intersect. */
  readonly select: readonly string[];
  readonly exclude: readonly string[];
  /** What `state:modified` stands for, where that is known. */
  readonly modified?: ReadonlySet<string> | undefined;
}

/** What each `method:` matches its pattern against. */
const METHODS = new Map<string, (model: Model) => readonly string[]>([
  ['name', ({ name }) => [name]],
  ['tag', ({ tags }) => tags],
  ['path', pathNames],
  ['file', ({ file }) => [file.replace(/^.*\//, ''), file.replace(/^.*\/|\.\w+$/g, '')]],
  ['fqn', dottedNames],
  ['package', ({ fqn }) => fqn.slice(0, 1)],
  ['resource_type', ({ type }) => [type]],
  ['source', ({ sources }) => sources.flatMap((name) => prefixes(name.split('.'), '.'))],
  ['config.materialized', ({ build, type }) => [type === 'seed' ? type : build.kind]],
  [
    'config.incremental_strategy',
    ({ build }) =>
      build.kind === 'incremental' ? [build.strategy.name.replace('window', 'microbatch')] : [],
  ],
]);

/** The selected models, each after its parents. */
export function selectModels(project: Project, selection: Selection): Model[] {
  const matching = (selectors: readonly string[], mustMatch: boolean) =>
    new Set(words(selectors).flatMap((word) => intersection(project, word, selection, mustMatch)));
  const chosen = selection.select.length > 0 ? matching(selection.select, true) : undefined;
  if (chosen && words(selection.select).length === 0) {
    throw new InputError('the selector is empty', {
      hint: 'name a model, or leave it out to select all',
    });
  }
  const excluded = matching(selection.exclude, false);
  return project.models.filter(({ name }) => (chosen?.has(name) ?? true) && !excluded.has(name));
}

const words = (selectors: readonly string[]): string[] =>
  selectors.flatMap((text) => text.split(/\s+/)).filter((word) => word !== '');

function intersection(
  project: Project,
  word: string,
  selection: Selection,
  mustMatch: boolean,
): string[] {
  const [first = [], ...others] = word
    .split(',')
    .map((term) => expand(project, term, selection, mustMatch));
  return [...first].filter((name) => others.every((other) => other.has(name)));
}

function expand(
  project: Project,
  term: string,
  selection: Selection,
  mustMatch: boolean,
): Set<string> {
  const parts = /^(?:(@)|(\d{0,4})(\+))?([^+@]+)(?:(\+)(\d{0,4}))?$/.exec(term);
  if (!parts) {
    throw new InputError(`"${term}" is not a selector`, {
      hint: 'write a name, +name, name+, 2+name, @name, tag:NAME, path:FOLDER or source:NAME+',
    });
  }
  const [, at, upDepth, up, core = '', down, downDepth] = parts;
  const graph = graphOf(project);
  const names = matches(project, core, selection);
  // An --exclude may name a tag that nothing has yet, but a misspelt model would be run in silence.
  if (names.length === 0 && !core.startsWith('state:') && (mustMatch || !core.includes(':'))) {
    const known = project.models.flatMap(({ name, tags }) => [
      name,
      ...tags.map((tag) => `tag:${tag}`),
    ]);
    throw new InputError(`the selector "${term}" matches no model`, {
      hint: didYouMean(core, known, 'use the name of a model or a folder, or tag:NAME'),
    });
  }
  if (at) return withAncestors(graph, withDescendants(graph, names));
  // A source is not a model: what `source:` matches is already one step down from it.
  const stepsTaken = core.startsWith('source:') ? 1 : 0;
  return new Set([
    ...(up ? withAncestors(graph, names, upDepth ? Number(upDepth) : Infinity) : names),
    ...(down
      ? withDescendants(graph, names, downDepth ? Number(downDepth) - stepsTaken : Infinity)
      : []),
  ]);
}

function matches({ models }: Project, core: string, { modified }: Selection): string[] {
  if (core === 'state:modified') {
    if (modified) return [...modified];
    throw new InputError('state:modified compares a working tree with an environment', {
      hint: 'use it on the command line, not in a pipeline or the console',
    });
  }
  const [, method, pattern = ''] = /^(?:([\w.]+):)?(.*)$/s.exec(core) ?? [];
  const namesOf = METHODS.get(method ?? (/\/|\.(sql|csv|ts)$/.test(pattern) ? 'path' : 'fqn'));
  if (!namesOf) {
    throw new InputError(`"${method ?? ''}:" is not a selector method`, {
      hint: `use one of ${[...METHODS.keys(), 'state:modified'].join(', ')}`,
    });
  }
  const glob = pattern.replace(/^\.\/|\/$/g, '');
  return models
    .filter((model) => namesOf(model).some((name) => matchesGlob(glob, name)))
    .map(({ name }) => name);
}

const prefixes = (parts: readonly string[], separator: string): string[] =>
  parts.map((_, index) => parts.slice(0, index + 1).join(separator));

function pathNames({ file }: Model): string[] {
  return [...prefixes(file.split('/'), '/'), file.replace(/^.*\//, '')];
}

function dottedNames({ name, fqn }: Model): string[] {
  return [name, name.replace(/^.*\./, ''), ...prefixes(fqn, '.'), ...prefixes(fqn.slice(1), '.')];
}

/** `*` stands for any text. No regular expression, so no pattern can take long. */
function matchesGlob(glob: string, text: string): boolean {
  if (!glob.includes('*')) return glob === text;
  const [head = '', ...rest] = glob.split('*');
  const tail = rest.pop() ?? '';
  let at = text.startsWith(head) ? head.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && at <= text.length - tail.length && text.endsWith(tail);
}
