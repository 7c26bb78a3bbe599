import { expect, test } from 'vitest';
import { useStandIn } from '../adapters/snowflake/account.js';
import { LANDINGS, projectAt } from '../adapters/snowflake/project.js';

const standIn = useStandIn();

test('a source that is a stream is refused before any of it is read', async () => {
  await standIn.sql(`${LANDINGS}; create stream raw.fresh on table raw.landings`);
  const { tidemark } = projectAt(standIn, 'streams', {
    'models/sources.yml': 'sources: [{ name: raw, tables: [{ name: fresh }] }]',
    'models/catches.sql':
      "{{ config(materialized='incremental', unique_key='id') }} select * from {{ source('raw', 'fresh') }}",
  });
  const { code, stdout, stderr } = await tidemark('run');
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(
    /source raw\.fresh is the stream "ANALYTICS"\."RAW"\."FRESH", whose changes would be lost.*Read the table under it/,
  );
  expect(standIn.statements.filter(({ sql }) => /select \* from \S*fresh/i.test(sql))).toEqual([]);
});
