import { expect, test } from 'vitest';
import { localHome } from '../../src/local/home.js';
import { incremental, library, LOANS, ref } from '../changes/library.js';

const FAILS = { kind: 'run', sql: 'select nothing' };

/** A warehouse that dies after `stepsMax` steps of its scripts. A transaction is one, and dies just before its commit. */
function dyingAfter(warehouse, stepsMax) {
  let left = stepsMax;
  const open = async (options) => {
    const session = await warehouse.open(options);
    const submit = ({ steps, cleanup }, batch) => {
      let isInside = false;
      const fatal = steps.findIndex(({ kind }) => {
        isInside = kind === 'begin' || (isInside && kind !== 'commit');
        return !isInside && --left < 0;
      });
      return session.submit(
        { steps: fatal < 0 ? steps : [...steps.slice(0, fatal), FAILS], cleanup },
        batch,
      );
    };
    return { ...session, submit };
  };
  return { capabilities: warehouse.capabilities, open, hasDied: () => left < 0 };
}

test(
  'an undo that is cut off at any step loses and doubles nothing',
  { timeout: 240_000 },
  async () => {
    const it = await library({
      logged: incremental("watermark={'column': 'filed_at'}", `select * from ${LOANS}`),
      copied: incremental("unique_key='id', history='mirror'", `select * from ${ref('logged')}`),
    });
    await it.build();
    await it.sql('delete from desk.loans where id = 1');
    const ids = ['1', '2', '3'];
    for (let steps = 0, hasDied = true; hasDied; steps++) {
      const refresh = await it.build({ select: 'logged', fullRefresh: true });
      const warehouse = dyingAfter(it.warehouse, steps);
      const home = localHome({ ...(await it.parts()), warehouse });
      const [undo] = await home.start({ select: 'logged', undo: refresh.id, downstream: false });
      hasDied = warehouse.hasDied();
      expect(hasDied || steps > 10).toBe(true);
      ids.push(String(10 + steps));
      await it.lend(ids.at(-1), '2031-05-17 10:00', 1);
      // Some other run comes first, and must find the table wholly before the undo or wholly after it.
      await it.build();
      const [rows, copied] = [await it.rows('logged', 'id'), await it.rows('copied', 'id')];
      expect([ids, ids.slice(1)], `after ${steps} steps`).toContainEqual(rows);
      expect(copied).toEqual(rows);
      if (hasDied) await it.build({ retry: undo.id });
      await it.build({ select: 'logged' });
      expect(await it.rows('logged', 'id'), `after ${steps} steps`).toEqual(ids);
    }
  },
);
