import { quoteText } from '../../sql-text/quoting.js';

/** An audit's arguments, as SQL. Asking for one that is missing and has no default is an error. */
export interface AuditArguments {
  readonly one: (name: string, otherwise?: string) => string;
  readonly list: (name: string) => string[];
  readonly flag: (name: string, otherwise: boolean) => boolean;
}

/** Gives a query for the failures. `rows` can follow FROM: the rows that are judged. */
type BuiltIn = (args: AuditArguments, rows: string) => string;

const where =
  (failing: (args: AuditArguments) => string): BuiltIn =>
  (args, rows) =>
    `SELECT * FROM ${rows} WHERE ${failing(args)}`;
const having =
  (failing: (args: AuditArguments) => string): BuiltIn =>
  (args, rows) =>
    `SELECT COUNT(*) AS row_count FROM ${rows} HAVING ${failing(args)}`;
const any = (conditions: readonly string[]): string =>
  conditions.map((sql) => `(${sql})`).join(' OR ') || 'FALSE';

function outOfRange(value: string, { one, flag }: AuditArguments): string {
  const orEqual = flag('inclusive', true) ? '' : '=';
  const bounds = [
    ['<', one('min_v', 'NULL')],
    ['>', one('max_v', 'NULL')],
  ] as const;
  return any(
    bounds
      .filter(([, bound]) => bound.toUpperCase() !== 'NULL')
      .map(([sign, bound]) => `${value} ${sign}${orEqual} ${bound}`),
  );
}

const shaped = (pattern: string): BuiltIn =>
  where(({ one }) => `NOT REGEXP_LIKE(${one('column')}, ${quoteText(pattern)})`);
const anyRegex = ({ one, list }: AuditArguments): string =>
  any(list('patterns').map((pattern) => `REGEXP_LIKE(${one('column')}, ${pattern})`));
const anyLike = ({ one, list }: AuditArguments): string =>
  any(list('patterns').map((pattern) => `${one('column')} LIKE ${pattern}`));
const hex = (count: number): string => `[0-9a-fA-F]{${count}}`;

const mutuallyExclusiveRanges: BuiltIn = ({ one }, rows) => {
  const [low, high] = [one('lower_bound_column'), one('upper_bound_column')];
  const partition = one('partition_clause', '')
    .replace(/^false$/i, '')
    .replace(/^'(.*)'$/s, '$1');
  const window = `${partition} ORDER BY ${low}, ${high}`;
  return `SELECT * FROM (
  SELECT ${low} AS range_low, ${high} AS range_high, LEAD(${low}) OVER (${window}) AS next_low, LEAD(1) OVER (${window}) AS has_next FROM ${rows}
) AS ranges WHERE NOT COALESCE(range_low <= range_high AND (has_next IS NULL OR range_high <= next_low), FALSE)`;
};

const klDivergence: BuiltIn = ({ one }, rows) => {
  const shares = (column: string): string =>
    `(SELECT ${column} AS label, COUNT(*) / CAST(SUM(COUNT(*)) OVER () AS FLOAT) AS part FROM ${rows} GROUP BY 1)`;
  const source = one('source_column', '') || one('column');
  return `SELECT SUM(p.part * LN(p.part / q.part)) AS divergence
FROM ${shares(source)} AS p JOIN ${shares(one('target_column'))} AS q ON p.label = q.label
HAVING SUM(p.part * LN(p.part / q.part)) > ${one('threshold')}`;
};

/** As in SQLMesh, only the pairs that occur add to the statistic. */
const chiSquare: BuiltIn = ({ one, flag }, rows) => {
  const [a, b] = [one('column_a'), one('column_b')];
  return `SELECT statistic FROM (SELECT SUM(POWER(seen - expected, 2) / expected) AS statistic FROM (
  SELECT seen, SUM(seen) OVER (PARTITION BY a) * SUM(seen) OVER (PARTITION BY b) / CAST(SUM(seen) OVER () AS FLOAT) AS expected
  FROM (SELECT ${a} AS a, ${b} AS b, COUNT(*) AS seen FROM ${rows} WHERE ${a} IS NOT NULL AND ${b} IS NOT NULL GROUP BY 1, 2) AS pairs
) AS cells) AS total WHERE statistic ${flag('dependent', true) ? '<=' : '>'} ${one('critical_value')}`;
};

export const BUILT_IN_AUDITS = new Map(
  Object.entries<BuiltIn>({
    not_null: where(({ list }) => any(list('columns').map((column) => `${column} IS NULL`))),
    forall: where(({ list }) => any(list('criteria').map((criterion) => `NOT (${criterion})`))),
    accepted_values: where(
      ({ one, list }) => `${one('column')} NOT IN (${list('is_in').join(', ')})`,
    ),
    not_accepted_values: where(
      ({ one, list }) => `${one('column')} IN (${list('is_in').join(', ')})`,
    ),
    accepted_range: where((args) => outOfRange(args.one('column'), args)),
    not_empty_string: where(({ one }) => `${one('column')} = ''`),
    string_length_equal: where(({ one }) => `LENGTH(${one('column')}) <> ${one('v')}`),
    string_length_between: where((args) => outOfRange(`LENGTH(${args.one('column')})`, args)),
    valid_uuid: shaped(`${hex(8)}-${hex(4)}-[1-5]${hex(3)}-[89abAB]${hex(3)}-${hex(12)}`),
    valid_url: shaped('(https?|ftp)://[^[:space:]/$.?#].[^[:space:]]*'),
    valid_email: shaped('[a-zA-Z0-9_.+-]+@[a-zA-Z0-9-]+[.][a-zA-Z0-9.-]+'),
    valid_http_method: shaped('(CONNECT|DELETE|GET|HEAD|OPTIONS|PATCH|POST|PUT|TRACE)'),
    match_regex_pattern_list: where((args) => `NOT (${anyRegex(args)})`),
    not_match_regex_pattern_list: where(anyRegex),
    match_like_pattern_list: where((args) => `NOT (${anyLike(args)})`),
    not_match_like_pattern_list: where(anyLike),
    number_of_rows: having(({ one }) => `COUNT(*) <= ${one('threshold')}`),
    at_least_one: having(({ one }) => `COUNT(*) > 0 AND COUNT(${one('column')}) = 0`),
    not_constant: having(({ one }) => `COUNT(DISTINCT ${one('column')}) <= 1`),
    not_null_proportion: having(
      ({ one }) => `COUNT(${one('column')}) <= COUNT(*) * (${one('threshold')})`,
    ),
    mean_in_range: having((args) => outOfRange(`AVG(${args.one('column')})`, args)),
    stddev_in_range: having((args) => outOfRange(`STDDEV(${args.one('column')})`, args)),
    unique_values: ({ list }, rows) =>
      `SELECT * FROM ${rows} QUALIFY ${any(list('columns').map((column) => `ROW_NUMBER() OVER (PARTITION BY ${column} ORDER BY ${column}) > 1`))}`,
    unique_combination_of_columns: ({ list }, rows) => {
      const columns = list('columns').join(', ');
      return `SELECT ${columns} FROM ${rows} GROUP BY ${columns} HAVING COUNT(*) > 1`;
    },
    sequential_values: ({ one }, rows) => {
      const column = one('column');
      return `SELECT * FROM ${rows} QUALIFY ${column} <> LAG(${column}) OVER (ORDER BY ${column}) + ${one('interval', '1')}`;
    },
    z_score: ({ one }, rows) => {
      const column = one('column');
      return `SELECT * FROM ${rows} QUALIFY ABS(${column} - AVG(${column}) OVER ()) / NULLIF(STDDEV(${column}) OVER (), 0) > ${one('threshold')}`;
    },
    mutually_exclusive_ranges: mutuallyExclusiveRanges,
    kl_divergence: klDivergence,
    chi_square: chiSquare,
  }),
);
