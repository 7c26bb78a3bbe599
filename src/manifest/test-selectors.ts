import { InputError } from '../base/errors.js';
import type { Manifest, Test } from './manifest.js';
import { selectModels } from './selectors.js';

/** Spaces unite, and commas intersect. */
export function selectTests(manifest: Manifest, selectors: readonly string[]): Test[] {
  const chosen = selectors
    .flatMap((text) => text.split(/\s+/))
    .flatMap((word) =>
      word
        .split(',')
        .map((term) => matching(manifest, term))
        .reduce((kept, other) => kept.filter((test) => other.includes(test))),
    );
  return [...new Set(chosen)];
}

/** What a term can call a test by. */
const labelsOf = ({ name, tags, sources, code: { body } }: Test): string[] => [
  name,
  ...tags.map((tag) => `tag:${tag}`),
  ...sources.flatMap((source) =>
    ['*', source, source.replace(/\..*/, '')].map((part) => `source:${part}`),
  ),
  'resource_type:test',
  'test_type:data',
  ...(body.style === 'generic'
    ? ['test_type:generic', `test_name:${body.test.replace(/.*\./, '')}`]
    : ['test_type:singular']),
];

/** A term may name tests. Otherwise it names models, and means every test that reads one. */
function matching(manifest: Manifest, term: string): Test[] {
  const direct = manifest.tests.filter((test) => labelsOf(test).includes(term));
  if (/^test_(name:|type:(data|generic|singular|unit)$)/.test(term)) return direct;
  if (term.startsWith('test_type:')) {
    throw new InputError(`"${term}" is not a type of test`, {
      hint: 'use test_type:generic or test_type:singular',
    });
  }
  const isModelTag = manifest.models.some(({ tags }) => tags.some((tag) => `tag:${tag}` === term));
  if (direct.length > 0 && !isModelTag) return direct;
  const names = new Set(
    selectModels(manifest, { select: [term], exclude: [] }).map(({ name }) => name),
  );
  return [
    ...direct,
    ...manifest.tests.filter(({ models }) => models.some((name) => names.has(name))),
  ];
}
