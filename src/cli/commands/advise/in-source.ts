import type { Manifest, Model } from '../../../manifest/manifest.js';
import { tokenize } from '../../../sql-text/lexer.js';
import { foldName, qualified } from '../../../sql-text/quoting.js';
import { lineInFile } from '../../../render/index.js';
import type { Analysis } from '../../../analysis/advice/index.js';
import type { Remark } from '../../../analysis/advice/subject.js';
import type { Finding } from './findings.js';

/** A setting that is made in another file has no line in this one, and gets the first. */
export function lineOf(
  model: Model,
  sql: string,
  { at }: Remark,
  lineAt?: Analysis['lineAt'],
): number {
  if ('position' in at)
    return lineInFile(withTags(model), sql, lineAt?.(at.position ?? 0, at.keyword) ?? 1);
  const { body } = model.code;
  if (!('template' in body)) return 1;
  const index = body.template.text.split('\n').findIndex((line) => line.includes(at.setting));
  return index < 0 ? 1 : body.template.line + index;
}

/** `lineInFile` allows for what Jinja's tags write. A MODEL-style query has `@` macros and table names. */
function withTags(model: Model): Model {
  const { body } = model.code;
  if (body.style !== 'sqlmesh') return model;
  const text = body.template.text.replace(
    /@\w+(\([^()\n]*\))?|(?<=\b(?:from|join)\s+)[\w."]+/gi,
    '{{ }}',
  );
  return {
    ...model,
    code: { ...model.code, body: { ...body, template: { ...body.template, text } } },
  };
}

/** The rewrite as it can be pasted into the model: with `ref` and `source` for the tables' names. */
export function pasteable(
  manifest: Manifest,
  model: Model,
  { rewrite }: Remark,
): Finding['rewrite'] {
  // It was rendered for one run, and would lose what makes the model incremental.
  const { build } = model;
  if (!rewrite || (build.kind === 'incremental' && build.strategy.name !== 'changed_keys'))
    return undefined;
  if (model.code.body.style !== 'jinja') return rewrite;
  const upstream = rewrite.upstream && { ...rewrite.upstream, name: `${model.name}_keyed` };
  const call = (name: string, args: readonly string[]) =>
    `{{ ${name}(${args.map((arg) => `'${arg.replace(/['\\]/g, '\\$&')}'`).join(', ')}) }}`;
  const calls = new Map([
    ...manifest.models.map(
      ({ name, relation }) => [qualified(relation), call('ref', [name])] as const,
    ),
    ...manifest.sources
      .filter(({ name }) => model.sources.includes(name))
      .map(
        ({ name, relation }) =>
          [qualified(relation), call('source', name.split(/\.(.*)/s, 2))] as const,
      ),
  ]);
  if (upstream) {
    calls.set(
      qualified({ ...model.relation, name: rewrite.upstream.name }),
      call('ref', [upstream.name]),
    );
  }
  return {
    sql: withCalls(rewrite.sql, calls),
    upstream: upstream && { name: upstream.name, sql: withCalls(upstream.sql, calls) },
  };
}

function withCalls(sql: string, calls: ReadonlyMap<string, string>): string {
  const texts = tokenize(sql).map(({ text }) => text);
  for (let at = 0; at < texts.length; at++) {
    if (texts[at + 1] !== '.' || texts[at + 3] !== '.') continue;
    const [database = '', schema = '', name = ''] = [0, 2, 4].map((step) =>
      foldName(texts[at + step] ?? ''),
    );
    const call = calls.get(qualified({ database, schema, name }));
    if (call !== undefined) texts.splice(at, 5, call);
  }
  return texts.join('');
}
