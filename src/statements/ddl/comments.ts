import { isRecord } from '../../base/is-record.js';
import type { Documented } from '../../manifest/documentation.js';
import type { Model } from '../../manifest/manifest.js';
import type { CatalogEntry } from '../../sql-text/catalog.js';
import { foldName, qualified, quoteName, quoteText } from '../../sql-text/quoting.js';

/** What `persist_docs` asks for. */
export function persistsDocs({ code: { config } }: Model, part: 'relation' | 'columns'): boolean {
  return isRecord(config.persist_docs) && /^true$/i.test(String(config.persist_docs[part]));
}

/** Copies descriptions to the comments of the object and of those of its columns that exist. */
export function commentSql(
  model: Model,
  documented: Documented,
  { relation, kind, columns }: CatalogEntry,
): string[] {
  const object = `${kind.replace('_', ' ')} ${qualified(relation)}`;
  const comments = columns.flatMap(({ name }) => {
    const column = documented.columns.findLast(
      (it) => it.name === name || foldName(it.name) === name,
    );
    return column?.description
      ? [`column ${quoteName(name)} comment ${quoteText(column.description)}`]
      : [];
  });
  return [
    ...(persistsDocs(model, 'relation') && documented.description
      ? [`alter ${object} set comment = ${quoteText(documented.description)}`]
      : []),
    ...(persistsDocs(model, 'columns') && comments.length > 0
      ? [`alter ${object} alter ${comments.join(', ')}`]
      : []),
  ];
}
