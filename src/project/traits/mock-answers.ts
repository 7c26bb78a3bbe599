import type { Model } from '../../manifest/manifest.js';
import { foldName, qualified } from '../../sql-text/quoting.js';
import type { Questions } from '../../render/contract.js';

/** What a template is told when it asks the warehouse, to see what it makes of an answer. */
export interface MockAnswers extends Questions {
  /** It asked about its own table. */
  askedOwn: boolean;
  /** The exact name of the column whose `max` it asked for there. */
  askedColumn: string | undefined;
}

const A_NUMBER = { type: 'NUMBER(38,0)', value: '7' };
const A_TIME = { type: 'TIMESTAMP_NTZ', value: '2029-01-01 00:00:00' };

/** Tried in turn. A number makes sense in SQL with or without quotes, but has no `strftime`. */
export const mockAnswersFor = (model: Model): MockAnswers[] =>
  [false, true].flatMap((answersAll) =>
    [A_NUMBER, A_TIME].map((cell) => createMock(model, cell, answersAll)),
  );

function createMock({ relation }: Model, cell: typeof A_TIME, answersAll: boolean): MockAnswers {
  const mock: MockAnswers = {
    askedOwn: false,
    askedColumn: undefined,
    query(sql) {
      const names = sql.match(/"[^"]+"|[\w$]+/g) ?? [];
      const isOwn = names.some((name) => foldName(name) === relation.name);
      const [, column] = /\bmax\s*\(\s*(?:\w+\.)?("[^"]+"|\w+)/i.exec(sql) ?? [];
      mock.askedOwn ||= isOwn;
      if (isOwn && column) mock.askedColumn ??= foldName(column);
      const aliases = [...sql.matchAll(/\bas\s+("[^"]+"|\w+)\s*(?=,|from\b)/gi)];
      const columns = (aliases.length > 0 ? aliases : [['', 'value']]).map(([, name = '']) => ({
        name: foldName(name),
        type: cell.type,
      }));
      const rows = isOwn || answersAll ? [columns.map(() => cell.value)] : [];
      return Promise.resolve({ columns, rows });
    },
    inspect(relations) {
      const isOwn = relations.some((each) => qualified(each) === qualified(relation));
      mock.askedOwn ||= isOwn;
      const table = { relation, kind: 'table', columns: [], rowCount: 1, identity: 'own' } as const;
      return Promise.resolve(
        isOwn ? [{ ...table, empty: false, transient: false, iceberg: false }] : [],
      );
    },
  };
  return mock;
}
