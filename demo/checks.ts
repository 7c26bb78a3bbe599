import { query, quietly } from './cli.js';

const INCREMENTAL = [
  'int_order_totals',
  'orders_enriched',
  'daily_revenue',
  'revenue_by_region',
  'order_revenue',
  'order_lines',
];

/** Builds every model from nothing in another schema, and compares row by row. */
export function equalsFullRebuild(now: string): boolean {
  console.log('\nEach incremental table, against a full rebuild');
  quietly('run', '--full-refresh', '--schema', 'rebuilt', '--now', now);
  const apart = (one: string, other: string) =>
    `(select count(*) from (select * from ${one} except select * from ${other}) as apart)`;
  const comparisons = INCREMENTAL.map((name, place) => {
    const [built, rebuilt] = [`public.${name}`, `rebuilt.${name}`];
    return `select ${place}, '${name}', (select count(*) from ${built}), (select count(*) from ${rebuilt}), ${apart(built, rebuilt)} + ${apart(rebuilt, built)}`;
  });
  const verdicts = query(`${comparisons.join(' union all ')} order by 1`).map(
    ([, name = '', built = '', rebuilt = '', differing = '']) => {
      const same = built === rebuilt && differing === '0' && built !== '0';
      console.log(
        `  ${name.padEnd(18)} ${built.padStart(8)} rows, ${same ? 'the same' : `DIFFERENT: the rebuild has ${rebuilt}, and ${differing} differ`}`,
      );
      return same;
    },
  );
  return verdicts.every(Boolean);
}
