import { expect, test } from 'vitest';
import { localHome } from '../../src/local/home.js';
import { SNOWFLAKE_CAPABILITIES } from '../../src/runner/ports/warehouse.js';
import { TransientError } from '../../src/base/errors.js';
import { world } from '../support/world.js';

const seed = (last: string) => `n,note\n${`1,"it's ${'x'.repeat(500)}"\n`.repeat(2000)}${last}\n`;
const TOTALS = 'select count(*), sum(n), count(note), max(length(note)) from notes';

test("a large seed's rows stay out of the manifest, and follow an edit", async () => {
  const w = await world({ 'seeds/notes.csv': seed('2,') });
  const before = await w.compile();
  expect(JSON.stringify(before).length).toBeLessThan(10_000);
  await w.run();
  expect(await w.sql(TOTALS)).toEqual(['2001|2002|2000|505']);
  w.write({ 'seeds/notes.csv': seed('3,') });
  expect((await w.compile()).models[0].fingerprint).not.toBe(before.models[0].fingerprint);
  await w.run();
  expect(await w.sql(TOTALS)).toEqual(['2001|2003|2000|505']);
});

test('sent in pieces, one of them twice, it has each row once and leaves no table behind', async () => {
  const w = await world({ 'seeds/notes.csv': seed('2,') });
  let pieces = 0;
  const open = async (options) => {
    const session = await w.warehouse.open(options);
    const submit = async (script, batch) => {
      if (!script.steps.at(-1).sql?.includes('flatten') || ++pieces > 1)
        return session.submit(script, batch);
      const twice = { ...script, steps: [...script.steps, ...script.steps] };
      await session.outcome(await session.submit(twice, batch), 60_000);
      throw new TransientError('the reply was lost');
    };
    return { ...session, submit };
  };
  const warehouse = { capabilities: SNOWFLAKE_CAPABILITIES, open };
  const [run] = await localHome({ ...(await w.parts()), warehouse }).start({ select: '*' });
  expect([run.status, pieces]).toEqual(['succeeded', 2]);
  expect(await w.sql(TOTALS)).toEqual(['2001|2002|2000|505']);
  expect(
    await w.sql("select table_name from information_schema.tables where table_name like '%ROWS%'"),
  ).toEqual([]);
});
