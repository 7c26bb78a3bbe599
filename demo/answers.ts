import { query } from './cli.js';

/** One of TPC-H's queries. Its SQL selects a label and its figures as one text, a row for each group. */
interface Question {
  readonly title: string;
  /** Over the data as it was made. */
  readonly direct: string;
  /** Over each table that can answer it. */
  readonly built: Readonly<Record<string, string>>;
  /** At scale factor 1, in the order of the labels. */
  readonly published: string;
}

const SCALE_1_ORDERS = '1500000';

const total = (value: string): string => `to_varchar(sum(${value})::number(38, 2))`;

const localRevenue = (table: string, date: string): string => `
  select nation || ' ' || ${total('local_revenue')} from public.${table}
  where region = 'ASIA' and year(${date}) = 1994 and local_revenue > 0 group by nation`;

const QUESTIONS: readonly Question[] = [
  {
    title: '1994 revenue in ASIA from local suppliers (TPC-H query 5)',
    direct: `
      select n_name || ' ' || ${total('l_extendedprice * (1 - l_discount)')}
      from landing.lineitem
      join landing.orders on o_orderkey = l_orderkey
      join landing.customer on c_custkey = o_custkey
      join landing.supplier on s_suppkey = l_suppkey and s_nationkey = c_nationkey
      join landing.nation on n_nationkey = c_nationkey
      join landing.region on r_regionkey = n_regionkey
      where r_name = 'ASIA' and year(o_orderdate) = 1994 group by n_name`,
    built: {
      revenue_by_region: localRevenue('revenue_by_region', 'order_year'),
      order_revenue: localRevenue('order_revenue', 'order_date'),
    },
    published:
      'CHINA 53724494.26, INDIA 52035512.00, INDONESIA 55502041.17, JAPAN 45410175.70, VIETNAM 55295087.00',
  },
  {
    title: 'Line items shipped, and their revenue, by return flag and status (TPC-H query 1)',
    direct: `
      select l_returnflag || l_linestatus || ' ' || to_varchar(count(*)) || ' ' || ${total('l_extendedprice * (1 - l_discount)')}
      from landing.lineitem where l_shipdate <= '1998-09-02' group by l_returnflag, l_linestatus`,
    built: {
      order_lines: `
        select return_flag || line_status || ' ' || to_varchar(count(*)) || ' ' || ${total('revenue')}
        from public.order_lines where ship_date <= '1998-09-02' group by return_flag, line_status`,
    },
    published:
      'AF 1478493 53758257134.87, NF 38854 1413082168.05, NO 2920374 106118230307.61, RF 1478870 53741292684.60',
  },
];

/** Sends the queries as one statement, since each command takes a moment to start. */
function askAll(queries: readonly string[]): Map<string, string> {
  const parts = queries.map((sql, place) => `select ${place}, answer.* from (${sql}) as answer`);
  const rows = query(`${parts.join(' union all ')} order by 1, 2`);
  const answerAt = (place: number) =>
    rows.flatMap(([own, text]) => (Number(own) === place ? [text] : [])).join(', ');
  return new Map(queries.map((sql, place) => [sql, answerAt(place)]));
}

/** Reads TPC-H's queries from the incremental tables, and asks them of the data as it was made. */
export function givesAnswers(): boolean {
  const countOrders = 'select to_varchar(count(*)) from landing.orders';
  const answers = askAll([
    countOrders,
    ...QUESTIONS.flatMap(({ direct, built }) => [direct, ...Object.values(built)]),
  ]);
  let isRight = true;
  for (const { title, direct, built, published } of QUESTIONS) {
    const wanted = new Map([['the query over the source data', answers.get(direct)]]);
    if (answers.get(countOrders) === SCALE_1_ORDERS)
      wanted.set("TPC-H's published answer", published);
    console.log(`\n${title}`);
    for (const [table, sql] of Object.entries(built)) {
      const answer = answers.get(sql);
      console.log(`  ${table}: ${answer ?? ''}`);
      for (const [what, text] of wanted) {
        const isSame = answer === text && answer !== '';
        console.log(isSame ? `    equals ${what}` : `    DIFFERS from ${what}: ${text ?? ''}`);
        isRight &&= isSame;
      }
    }
  }
  return isRight;
}
