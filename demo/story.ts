import { query, show } from './cli.js';

/** Line items that the loader holds back for a day or for years: some of two days before, and some of 1994. */
const LATE = `l_linenumber = 2 and o_orderdate in ('1998-08-01', '1994-03-15')`;

/** One order in a hundred, and one in a hundred of the other orders' line items, come last of all. */
const BACKLOG_ORDERS = 'mod(o_orderkey, 101) = 7';
const BACKLOG_LINES = `${BACKLOG_ORDERS} or mod(l_orderkey * 7 + l_linenumber, 103) = 0`;

const asset = (table: string): string => `snowflake://dev/raw/${table}`;

const createRaw = `
  create schema raw;
  ${['region', 'nation', 'supplier', 'customer'].map((table) => `create table raw.${table} as select * from landing.${table};`).join('\n')}
  ${['orders', 'lineitem'].map((table) => `create table raw.${table} as select *, null::timestamp_ntz as _loaded_at from landing.${table} limit 0;`).join('\n')}`;

const orders = (now: string, where: string): string => `
  insert into raw.orders select *, '${now}'::timestamp_ntz from landing.orders where ${where};`;

const lineItems = (now: string, where: string): string => `
  insert into raw.lineitem select l.*, '${now}'::timestamp_ntz
  from landing.lineitem as l join landing.orders on o_orderkey = l_orderkey where ${where};`;

/** Plays the loader: copies the orders of some days, and their line items, into `raw`. */
function delivery(now: string, from: string, to: string): string {
  const days = `o_orderdate >= '${from}' and o_orderdate < '${to}'`;
  return (
    orders(now, `${days} and not (${BACKLOG_ORDERS})`) +
    lineItems(now, `${days} and not (${LATE}) and not (${BACKLOG_LINES})`)
  );
}

function day(now: string, title: string, sql: string) {
  console.log(`\n${now}  ${title}`);
  query(sql);
  return (table: string, runs: 0 | 1, ...more: string[]) => {
    const started = show(
      now,
      'emit',
      asset(table),
      '--id',
      `${table}-${now.slice(0, 10)}`,
      ...more,
    );
    if (started !== runs)
      throw new Error(`that event should have started ${runs} runs, and started ${started}`);
  };
}

export const LAST_DAY = '1998-08-03 06:00';

export function playLoads(): void {
  let now = '1994-07-01 06:00';
  let emit = day(
    now,
    'The first load. The pipeline waits until all three inputs are fresh.',
    createRaw + delivery(now, '1992-01-01', '1994-07-01'),
  );
  emit('orders', 0);
  emit('lineitem', 0);
  emit('customer', 1);

  now = '1998-08-02 06:00';
  emit = day(
    now,
    'Four more years. The orders load fails once, and the gap since the last run is filled.',
    delivery(now, '1994-07-01', '1998-08-02'),
  );
  emit('customer', 0);
  emit('lineitem', 0);
  emit('orders', 0, '--status', 'failed');
  emit('orders', 1);
  console.log('  The loader sends that event again.');
  emit('orders', 0);

  now = '1998-08-03 05:00';
  emit = day(
    now,
    'One new day, and late line items: some inside the lookback, and some for orders of March 1994.',
    delivery(now, '1998-08-02', '1998-08-03') +
      lineItems(now, `${LATE} and not (${BACKLOG_LINES})`),
  );
  emit('customer', 0);
  emit('orders', 0);
  emit('lineitem', 1);

  now = LAST_DAY;
  day(
    now,
    'A backlog from all seven years: 1% of the orders, and 1% of the line items of the others.\n' +
      '  order_revenue and order_lines are plain dbt models, whose own filters let almost none of it in.',
    orders(now, BACKLOG_ORDERS) + lineItems(now, BACKLOG_LINES),
  );
  show(now, 'run');
}
