import { leadingWord } from '../../sql-text/lexer.js';
import type { Session } from '../ports/warehouse.js';

export const refuse = (): Promise<never> =>
  Promise.reject(new Error('this command changes nothing'));

const READS = ['SELECT', 'WITH', 'SHOW', 'DESCRIBE', 'DESC', 'EXPLAIN', 'USE', 'SET', 'UNSET'];

/** A template or a header may send any statement. One that could write goes to `withheld` instead. */
export const readOnly = (session: Session, withheld: (sql: string) => void): Session => ({
  query(sql) {
    if (READS.includes(leadingWord(sql)) || /^\s*alter\s+session\b/i.test(sql))
      return session.query(sql);
    withheld(sql);
    return Promise.resolve({ columns: [], rows: [] });
  },
  describe: (sql) => session.describe(sql),
  inspect: (...what) => session.inspect(...what),
  submit: refuse,
  outcome: refuse,
  cancel: refuse,
  close: () => session.close(),
});
