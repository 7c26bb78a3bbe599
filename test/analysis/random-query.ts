import { mulberry } from '../support/mulberry.js';

/** A seeded source of choices. */
export function chooser(seed: number) {
  const next = mulberry(Math.imul(seed, 2654435761));
  const below = (count: number): number => next() % count;
  return { below, pick: <T>(...options: T[]): T => options[below(options.length)] as T };
}

/**
 * A query with the columns ts, card, zone and v, whose rows do not depend on ties. It leans towards
 * keeping rows of one `key` together, and strays often enough that a careless proof would be caught.
 */
export function randomQuery(seed: number, key: 'ts' | 'card'): string {
  const { below, pick } = chooser(seed);
  const ctes: string[] = [];
  const often = <T>(usual: T, ...others: T[]): T => (below(4) > 0 ? usual : pick(...others));
  const time = (of: string) =>
    often(of, `date_trunc('day', ${of})`, `date_trunc('month', ${of})`, `dateadd(hour, 7, ${of})`);
  const card = (of: string) =>
    often(`${of}card`, `${of}zone`, `mod(${of}card, 2)`, `coalesce(${of}card, 0)`);
  const link = (of: string, kind: number) =>
    [`${of}ts`, `${of}ts::date`, `${of}card`, `${of}zone`, `date_trunc('month', ${of}ts)`][kind];
  const linkKind = () => often(key === 'ts' ? pick(0, 1) : 2, 0, 1, 2, 3, 4);
  const equal = (kind = linkKind()) => `${link('a.', kind)} = ${link('b.', kind)}`;

  function source(depth: number): string {
    if (depth <= 0) return pick('#taps', '#taps', '#fares', '#fares', '#zones');
    if (ctes.length > 0 && below(5) === 0) return `c${below(ctes.length)}`;
    const inner = query(depth - 1);
    return below(2) === 0 ? `(${inner})` : `c${ctes.push(`c${ctes.length} as (${inner})`) - 1}`;
  }

  function query(depth: number): string {
    const from = () => source(depth - below(2));
    const join = () => {
      const type = pick('inner', 'left', 'left', 'right', 'full');
      const [usual, other] = type === 'right' ? ['b.', 'a.'] : ['a.', 'b.'];
      const value = (name: string) => {
        const either = `coalesce(a.${name}, b.${name})`;
        return `${often(type === 'full' ? either : usual + name, other + name, usual + name, either)} as ${name}`;
      };
      const on = often(
        `on ${equal()}`,
        `on ${equal()} and a.v <= b.v`,
        `on ${equal()} or a.v = b.v`,
        `on a.zone = b.zone where ${equal()}`,
      );
      const [left, right] = [from(), from()];
      return below(5) === 0
        ? `select ${key}, a.${key === 'ts' ? 'card' : 'ts'}, b.zone, a.v + b.v as v from ${left} a ${type} join ${right} b using (${key})`
        : `select ${value('ts')}, ${value('card')}, b.zone, coalesce(a.v, 0) + coalesce(b.v, 7) as v from ${left} a ${type} join ${right} b ${on}`;
    };
    const branch = () => `select ts, ${often('card, zone', 'zone, card')}, v from ${from()}`;
    const over = () =>
      `over (${often(`partition by ${link('a.', linkKind())}`, '', 'partition by a.zone, a.card')} order by a.v)`;
    return pick(
      () =>
        `select ${time('a.ts')} as ts, ${card('a.')} as card, zone, v + 1 as v from ${from()} a where ${pick('v > 1', 'zone <> 2', 'true')}`,
      () => `select * replace (${time('ts')} as ts) from ${from()}`,
      () => `select distinct ${time('ts')} as ts, card, 1 as zone, 2 as v from ${from()}`,
      () =>
        `select ${time('ts')} as ts, ${card('')} as card, max(zone) as zone, sum(v) as v from ${from()} group by ${pick('1, 2', 'all')}`,
      () =>
        `select max(ts) as ts, card, count(*) as zone, min(v) as v from ${from()} group by card`,
      () =>
        `select ts, min(card) as card, count(*) as zone, min(v) as v from ${from()} group by ts`,
      () => `select ts, card, zone, ${pick('rank()', 'sum(a.v)')} ${over()} as v from ${from()} a`,
      () => `select * from ${from()} a qualify rank() ${over()} = 1`,
      () =>
        `${branch()} ${pick('union all', 'union all', 'union', 'except', 'intersect')} ${branch()}`,
      () =>
        `select * from ${from()} a where ${pick('', 'not ')}exists (select 1 from ${from()} b where ${equal()} and b.v > a.v)`,
      () =>
        `select * from ${from()} a where a.card ${pick('in', 'in', 'not in')} (select ${card('b.')} from ${from()} b where b.v > 2)`,
      () =>
        `select ts, card, zone, (select count(*) from ${from()} b where ${equal()}) as v from ${from()} a`,
      () => `select * from ${from()} order by ts, card, zone, v limit 4`,
      join,
      join,
      join,
    )();
  }

  const body = query(below(3));
  return ctes.length > 0 ? `with ${ctes.join(', ')} ${body}` : body;
}
