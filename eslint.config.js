import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** What each layer may import. docs/architecture.md explains the direction. */
const below = (...layers) => layers.flat();
const BASE = ['base', 'time', 'sql-text'];
const MANIFEST = below(BASE, 'manifest');
const PURE = below(MANIFEST, 'triggers', 'changes', 'planning', 'statements');
const RENDER = below(PURE, 'template', 'render');
const RUNNER = below(RENDER, 'runner');
const ADAPTERS = below(RUNNER, 'translator', 'adapters');
const LOCAL = below(ADAPTERS, 'functions', 'data-files', 'project', 'local');
const LAYERS = {
  'src/base': [],
  'src/time': ['base'],
  'src/sql-text': ['base', 'time'],
  'src/manifest': BASE,
  'src/triggers': MANIFEST,
  'src/changes': MANIFEST,
  'src/planning': below(MANIFEST, 'triggers', 'changes'),
  'src/statements': below(MANIFEST, 'changes', 'planning'),
  'src/template': [],
  'src/render': below(MANIFEST, 'template'),
  'src/analysis': MANIFEST,
  'src/translator': BASE,
  'src/data-files': RUNNER,
  'src/project': below(RENDER, 'analysis', 'data-files'),
  'src/runner': RENDER,
  'src/adapters': ADAPTERS,
  functions: ADAPTERS,
  'src/local': LOCAL,
  'src/cli': below(LOCAL, 'analysis'),
  infra: below(PURE, 'runner', 'project'),
};
const FRONT_DOOR = {
  regex: '/runner/(?!index\\.js$)',
  message: 'A command reaches the runner only through runner/index.ts.',
};
const nameOf = (folder) => folder.replace('src/', '');

const importRules = Object.entries(LAYERS).map(([folder, allowed]) => {
  const refused = Object.keys(LAYERS)
    .map(nameOf)
    .filter((name) => name !== nameOf(folder) && !allowed.includes(name));
  const pattern = {
    regex: `^(\\.\\./)+(src/)?(${[...refused, 'demo', 'bench', 'test'].join('|')})/`,
    message: `${folder} may import only: ${allowed.join(', ') || 'itself'}.`,
  };
  return {
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: folder === 'src/cli' ? [pattern, FRONT_DOOR] : [pattern] },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector: `ImportExpression[source.value=/${pattern.regex.replaceAll('/', '\\u002F')}/]`,
          message: pattern.message,
        },
      ],
    },
  };
});

export default defineConfig(
  { ignores: ['dist', 'dist-*', 'cdk.out', '.tidemark', 'target', 'test/fixtures'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    files: ['{src,functions,infra,demo,bench}/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  importRules,
);
