import { expect, test } from 'vitest';
import { incremental, library, LOANS, modelFiles, newerThanStored, ref } from './library.js';

const reading = (list, parent) =>
  incremental(
    "unique_key='id'",
    `select id, lent_at, ${list} from ${ref(parent)} ${newerThanStored()}`,
  );
const staged = (fine = 'days * 2', where = '') =>
  `select *, ${fine} as fine, days / 7 as weeks from ${LOANS} ${where}`;

test('an edit puts in doubt only the models whose columns it reaches', async () => {
  const it = await library({
    staged: staged(),
    fines: reading('fine, days', 'staged'),
    spans: reading('weeks', 'staged'),
    everything: incremental("unique_key='id'", `select * from ${ref('fines')}`),
    owed: `{{ config(materialized='table') }} select id, lent_at, fine + 1 as due, days from ${ref('everything')}`,
    dues: reading('due', 'owed'),
    lengths: reading('days', 'owed'),
  });
  const doubtedAfter = async (models) => {
    it.write(modelFiles(models));
    const { models: built } = await it.build();
    return built.flatMap(({ name, doubts }) => doubts.map(({ why }) => `${name} ${why}`)).sort();
  };
  expect(await doubtedAfter({})).toEqual([]);
  expect(
    await doubtedAfter({
      staged: `with l as (select * from ${LOANS}) select *, (l.days * 2) fine, days / 7 weeks, 1 as one from l`,
      spans: reading('s.weeks', 'staged').replace('}} {% if', '}} as s {% if'),
    }),
  ).toEqual([]);

  const reached = ['dues parent', 'everything parent', 'fines redefined', 'owed parent'];
  expect(await doubtedAfter({ staged: staged('days * 3') })).toEqual(reached);
  // Rows may have been written under the edit, so taking it back settles nothing.
  expect(await doubtedAfter({ staged: staged() })).toEqual(reached);
  expect(await doubtedAfter({ staged: staged('days * 2', 'where days > 0') })).toEqual(
    [...reached, 'lengths parent', 'spans redefined'].sort(),
  );
});
