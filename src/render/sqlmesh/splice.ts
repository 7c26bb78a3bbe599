import type { Model } from '../../manifest/manifest.js';
import { foldName } from '../../sql-text/quoting.js';
import { modelRelation, selfRelation, sourceRelation } from '../inputs.js';
import { printName } from '../names.js';
import { Reading, type RenderScope } from '../scope.js';
import { type At, type Edit, parseNodes, withEdits } from './nodes.js';
import { castAliases } from './projections.js';
import { resolveTable } from './resolve.js';
import { dottedNames, type TableReference, tableReferences } from './tables.js';
import { rowsQuery } from './typed-rows.js';

/** A model that reads itself finds no rows there until its first batch has made the table. */
function ownTable(scope: RenderScope, model: Model): string {
  const { options, answers } = scope;
  const { body, written } = model.code;
  const table = selfRelation(scope, written).text();
  const columns = 'ownColumns' in body ? body.ownColumns : undefined;
  if (options.incremental || !answers || !columns) return table;
  const beginMs = model.build.kind === 'incremental' ? model.build.slicing?.beginMs : undefined;
  const isFirst = beginMs !== undefined && (options.window?.startMs ?? beginMs) <= beginMs;
  return isFirst || !answers.inspect(options.self ?? model.relation)
    ? `(${rowsQuery(columns, [])})`
    : table;
}

/** What to read for a table, and its usual name. `undefined` leaves the text as it is. */
function standIn(
  scope: RenderScope,
  { parts }: TableReference,
): [sql: string, usual: string] | undefined {
  const { model, source } = resolveTable(scope.context.manifest, parts);
  if (model) {
    const isOwn = model.name === scope.subject.model?.name;
    return [
      isOwn ? ownTable(scope, model) : modelRelation(scope, model).text(),
      printName(model.code.written),
    ];
  }
  if (!source) return undefined;
  const [sql, usual] = [sourceRelation(scope, source).text(), printName(source.code.written)];
  // A bare name may be a temporary table of an earlier statement.
  return parts.length === 1 && sql === usual ? undefined : [sql, usual];
}

/** Points each table of a query at what this render must read, and records it as an input. */
export function spliceQuery(scope: RenderScope, sql: string, at: At): string {
  const nodes = parseNodes(sql, at);
  const edits: Edit[] = /::|cast/i.test(sql) ? castAliases(nodes) : [];
  const renamed = new Set<string>();
  const references = tableReferences(nodes);
  for (const reference of references) {
    const [text, usual] = standIn(scope, reference) ?? [];
    if (text === undefined) continue;
    const { start, end, parts, hasAlias } = reference;
    const needsAlias = text !== usual && !hasAlias;
    if (needsAlias) renamed.add(parts.slice(-2).map(foldName).join('.'));
    edits.push({ start, end, text: needsAlias ? `${text} AS ${parts.at(-1) ?? ''}` : text });
  }
  // Under an alias, `shop.sales.id` must become `sales.id`.
  for (const { parts, start, end } of renamed.size > 0 ? dottedNames(nodes) : []) {
    const isColumn = !references.some((reference) => reference.start === start);
    if (isColumn && parts.length > 2 && renamed.has(parts.slice(-3, -1).map(foldName).join('.'))) {
      edits.push({ start, end, text: parts.slice(-2).join('.') });
    }
  }
  return withEdits(sql, edits);
}

/** The same for any statement. What a statement names is not an input of its model. */
export function spliceStatement(outer: RenderScope, sql: string, at: At): string {
  const scope = { ...outer, reading: new Reading() };
  const edits = dottedNames(parseNodes(sql, at)).flatMap(({ parts, start, end }) => {
    const { model } =
      parts.length === 2 || parts.length === 3 ? resolveTable(scope.context.manifest, parts) : {};
    if (!model || model.build.kind === 'ephemeral') return [];
    const { written } = model.code;
    return {
      start,
      end,
      text:
        model.name === scope.subject.model?.name
          ? selfRelation(scope, written).text()
          : printName(written),
    };
  });
  return withEdits(sql, edits);
}
