import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** What each layer may import. docs/architecture.md explains the direction. */
const PURE = ['core', 'changes', 'planning', 'statements'];
const BELOW_RUNNER = ['render', 'template', ...PURE];
const LAYERS = {
  'src/core': PURE,
  'src/changes': PURE,
  'src/planning': PURE,
  'src/statements': PURE,
  'src/template': [],
  'src/render': ['template', 'core'],
  'src/sql': ['core'],
  'src/project': ['sql', ...BELOW_RUNNER],
  'src/runner': BELOW_RUNNER,
  'src/adapters': ['runner', ...BELOW_RUNNER],
  functions: ['adapters', 'runner', ...BELOW_RUNNER],
  'src/local': ['functions', 'adapters', 'runner', 'project', ...BELOW_RUNNER],
  'src/cli': ['local', 'functions', 'adapters', 'runner', 'project', 'sql', ...BELOW_RUNNER],
  infra: ['runner', 'project', ...PURE],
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
      'no-restricted-imports': ['error', { patterns: [pattern] }],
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
