import { isCode, tokenize } from '../../sql-text/lexer.js';
import { foldName, type Relation } from '../../sql-text/quoting.js';

/** Whether `sql` names the relation with its schema, as `this` prints it. */
export function namesTable(sql: string, { database, schema, name }: Relation): boolean {
  const words = tokenize(sql)
    .filter(isCode)
    .map(({ text }) => foldName(text));
  return words.some(
    (word, at) =>
      word === name &&
      words[at - 1] === '.' &&
      words[at - 2] === schema &&
      (words[at - 3] !== '.' || words[at - 4] === database),
  );
}
