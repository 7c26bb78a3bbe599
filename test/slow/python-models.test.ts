import { expect, test } from 'vitest';
import { modelIn, world } from '../support/world.js';

test(
  "Python models run through Snowpark's local testing, and are written as any other",
  { timeout: 180_000 },
  async () => {
    const w = await world({
      'models/s.yml': 'sources: [{ name: raw, tables: [{ name: fees }] }]',
      'models/doubled.py': `from snowflake.snowpark.functions import col

def model(dbt, session):
    dbt.config(materialized="incremental", unique_key="id")
    fees = dbt.source("raw", "fees")
    if dbt.is_incremental:
        fees = fees.filter(col("id") > int(session.table(str(dbt.this)).count()))
    if fees.filter(col("id") == 9).count():
        raise ValueError("no nines")
    return fees.with_column("twice", col("id") * 2)`,
      'models/framed.py': `def model(dbt, session):
    rows = dbt.ref("doubled").to_pandas()
    return rows[["ID"]].assign(HALF=rows["ID"] / 2)`,
    });
    await w.sql(`create schema raw; create table raw.fees (id int, fee number(8, 2), note varchar, paid timestamp, day date, late boolean);
    insert into raw.fees values (1, 2.50, 'it''s', '2031-01-02 03:04:05.5', '2031-01-02', true)`);
    expect((await w.run()).models.flatMap(({ errors }) => errors)).toEqual([]);
    expect(await w.sql('select * from framed')).toEqual(['1|0.5']);
    await w.sql('insert into raw.fees (id) values (2)');
    await w.run({ select: 'doubled' });
    expect(await w.sql('select * from doubled order by id')).toEqual([
      "1|2.50|it's|2031-01-02 03:04:05.5|2031-01-02|true|2",
      '2|NULL|NULL|NULL|NULL|NULL|4',
    ]);
    await w.sql('insert into raw.fees (id) values (9)');
    expect(modelIn(await w.run(), 'doubled').errors[0].message).toBe(
      'its function failed at line 9: ValueError: no nines',
    );
    expect(
      await w.sql(
        "select table_name from information_schema.tables where table_name like '%PYTHON'",
      ),
    ).toEqual([]);
  },
);
