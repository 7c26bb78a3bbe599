import { beforeEach, expect, test } from 'vitest';
import { useStandIn } from '../adapters/snowflake/account.js';
import { FROM_LANDINGS, LANDINGS, LATE_LANDING, projectAt } from '../adapters/snowflake/project.js';

const standIn = useStandIn();
beforeEach(() => standIn.sql(LANDINGS));

const ODD_COLUMNS = `id, boat as "the boat", kilos / 3::float as share, kilos > 10 as heavy,
  object_construct('boat', boat) as details, to_binary('ab', 'hex') as tag, landed_at::timestamp_tz as landed_at`;

test('verify reports and repairs through the Snowflake driver', async () => {
  const { tidemark, sent } = projectAt(standIn, 'checked', {
    'models/daily.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='landed_at', begin='2026-05-01', batch_size='day') }}
      select id, kilos, landed_at ${FROM_LANDINGS}`,
    'models/keyed.sql': `{{ config(materialized='incremental', unique_key='id') }} select ${ODD_COLUMNS} ${FROM_LANDINGS} -- to the end`,
    'models/bag.sql': `{{ config(materialized='incremental') }} with own as (select ${ODD_COLUMNS} ${FROM_LANDINGS}) select * from own`,
  });
  await sent('run');
  const executed = (await sent('verify')).flatMap((statement) => statement.executed);
  expect(executed.filter((sql) => /^\s*(create|insert|update|delete|merge)/i.test(sql))).toEqual(
    [],
  );

  await standIn.sql("update raw.landings set kilos = 11, boat = 'O''Hara\\nII' where id = 1");
  const { code, stdout } = await tidemark('verify');
  expect(code).toBe(1);
  expect(stdout).toContain(
    '  the boat differs in 1 row\n    (1) stored "Tern", recomputed "O\'Hara\\nII"\n',
  );
  const isAboutColumn = (line: string) => / differs in |stored /.test(line);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .filter((line) => !isAboutColumn(line)),
  ).toEqual([
    'bag: DIFFERS by row, with examples of (ID, the boat, HEAVY)',
    "  1 missing (1, O'Hara II, true), 1 extra (1, Tern, false)",
    'daily: DIFFERS in 1 batch, with examples of (ID, KILOS)',
    '  2026-05-01  1 missing (1, 11), 1 extra (1, 10)',
    'keyed: DIFFERS by key, with examples of (id)',
    '  1 different (1)',
    '3 models: 0 same, 3 different.',
    'A repair would remove 1 extra row of bag, 1 extra row of daily. If a source was pruned, the table may hold the only copy.',
    expect.stringMatching(/^To make what differs equal .*: tidemark verify --repair/),
  ]);

  const repaired = await tidemark('verify', '--repair', '--json');
  expect(repaired.code, repaired.stderr).toBe(0);
  expect(repaired.json().runs).toMatchObject([
    { kind: 'repair', models: [{ rows: 1 }, { rows: 1 }, { rows: 1 }] },
  ]);
  await sent('verify');

  await standIn.sql('drop table raw.landings');
  const broken = await tidemark('verify', '--select', 'keyed', '--json');
  expect([broken.code, broken.json().models[0].status]).toEqual([1, 'error']);
  expect((await tidemark('verify', '--start', '2026-05-01')).code).toBe(2);
});

test('lateness takes a period, and refuses a wrong one', async () => {
  const { tidemark } = projectAt(standIn, 'timed', { 'models/one.sql': 'select 1 as one' });
  await standIn.sql(LATE_LANDING);
  const measured = async (...flags: string[]) =>
    (await tidemark('lateness', 'raw.landings', '--json', ...flags)).json();
  expect(await measured()).toMatchObject({ rows: 3, medianMs: 3_600_000, maxMs: 21 * 3_600_000 });
  expect((await measured('--start', '2026-05-01', '--end', '2026-05-03')).rows).toBe(2);
  expect((await measured('--last', '1d')).rows).toBe(1);
  expect((await tidemark('lateness', 'raw.landings', '--last', 'soon')).code).toBe(2);

  await standIn.sql('alter table raw.landings drop column loaded_at');
  const { code, stderr } = await tidemark('lateness', 'raw.landings');
  expect([code, stderr]).toEqual([1, expect.stringContaining('loaded_at_field loaded_at')]);
});
