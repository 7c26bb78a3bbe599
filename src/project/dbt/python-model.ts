import { hash } from '../../base/hash.js';
import type { Build } from '../../manifest/build.js';
import type { Config } from './config.js';
import type { PythonCode, TemplateCode } from '../../manifest/code.js';

/** Comments and the texts that span lines, in which no call counts. Short texts are passed over. */
const COMMENTS = /("""[^]*?"""|'''[^]*?'''|#.*)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const PIECES = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()]/g;

/** Each `dbt.NAME(…)`, without `dbt.`. dbt allows only literals in them, and those are Jinja too. */
function findCalls(code: string, names: string): string[] {
  return [...code.matchAll(new RegExp(String.raw`\bdbt\.(?:${names})\s*\(`, 'g'))].flatMap(
    ({ index }) => {
      const rest = code.slice(index + 'dbt.'.length);
      let depth = 0;
      for (const piece of rest.matchAll(PIECES)) {
        depth += Number(piece[0] === '(') - Number(piece[0] === ')');
        if (depth === 0) return rest.slice(0, piece.index + 1);
      }
      return [];
    },
  );
}

/** A template that declares the model's settings and inputs, and selects the rows that its function has left. */
export function readPythonModel(
  file: string,
  text: string,
): { template: TemplateCode; python: PythonCode } {
  const code = text.replace(COMMENTS, (all, comment: string | undefined) =>
    comment === undefined ? all : '',
  );
  const inputs = [...new Set(findCalls(code, 'ref|source'))];
  const calls = [...findCalls(code, 'config'), ...inputs].map((call) => `{% do ${call} %}`);
  // The hash makes an edit of the function an edit of the model.
  const query = `{% set source_code = '${hash(text)}' %}select * from {{ tidemark_python_rows }}`;
  return { template: { file, line: 1, text: calls.join('') + query }, python: { text, inputs } };
}

const PROCEDURE_SETTINGS = [
  'packages',
  'imports',
  'python_version',
  'external_access_integrations',
  'secrets',
];

/** Its function gives the rows of one write, and cannot be asked for those of a batch or a key. */
export function asPythonBuild(config: Config, build: Build): Build {
  for (const name of PROCEDURE_SETTINGS) config.value(name);
  if (build.kind === 'table' || build.kind === 'unsupported') return build;
  if (build.kind !== 'incremental')
    throw config.wrong('materialized', 'table or incremental in a Python model');
  if (build.slicing || build.strategy.name === 'changed_keys')
    throw config.wrong(
      'incremental_strategy',
      'merge, append, delete+insert or insert_overwrite in a Python model',
    );
  return { ...build, refusesBackfill: true };
}
