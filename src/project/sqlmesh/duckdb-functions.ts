import { quoteText } from '../../sql-text/quoting.js';
import { plainText } from '../../render/sqlmesh/nodes.js';

/** The Snowflake SQL for a call, given its arguments' SQL. `undefined` leaves the call as it is. */
export type Spelling = (args: readonly string[]) => string | undefined;

/** One template for each number of arguments, in which `$1` is the first. */
const templates =
  (...all: string[]): Spelling =>
  (args) =>
    all
      .find((text) => Math.max(0, ...(text.match(/(?<=\$)\d/g) ?? []).map(Number)) === args.length)
      ?.replace(/\$(\d)/g, (_, digit: string) => args[Number(digit) - 1] ?? '');

const renamed =
  (name: string): Spelling =>
  (args) =>
    `${name}(${args.join(', ')})`;

const ELEMENTS = new Map(
  '%Y=YYYY %y=YY %m=MM %d=DD %H=HH24 %I=HH12 %M=MI %S=SS %p=AM %b=MON %B=MMMM %a=DY %f=FF6 %g=FF3'
    .split(' ')
    .map((pair) => [pair.slice(0, 2), pair.slice(3)]),
);

function formatModel(sql: string | undefined): string | undefined {
  if (!sql?.startsWith("'")) return undefined;
  const pieces = (plainText(sql).match(/%.?|[^%]+/gs) ?? []).map((piece) => {
    if (piece.startsWith('%')) return ELEMENTS.get(piece);
    return /\w/.test(piece) ? `"${piece}"` : piece;
  });
  return pieces.includes(undefined) ? undefined : quoteText(pieces.join(''));
}

const formatted =
  (name: string): Spelling =>
  ([value, format]) => {
    const model = formatModel(format);
    return model && `${name}(${value ?? ''}, ${model})`;
  };

const asText = (sql: string): string => `CAST(${sql} AS VARCHAR)`;
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'
  .split(' ')
  .map((day, index) => `${index}, '${day}'`);

const SPELLINGS: Readonly<Record<string, Spelling>> = {
  // Snowflake has these names, and answers differently.
  concat: (args) => `CONCAT(${args.map((sql) => `COALESCE(${asText(sql)}, '')`).join(', ')})`,
  concat_ws: ([separator = '', ...args]) =>
    `ARRAY_TO_STRING(ARRAY_CONSTRUCT_COMPACT(${args.map(asText).join(', ')}), ${separator})`,
  greatest: renamed('GREATEST_IGNORE_NULLS'),
  least: renamed('LEAST_IGNORE_NULLS'),
  dayname: templates(`DECODE(DAYOFWEEKISO($1) % 7, ${DAYS.join(', ')})`),
  monthname: templates("TO_CHAR($1, 'MMMM')"),
  regexp_replace: (args) =>
    args[3] === "'g'"
      ? renamed('REGEXP_REPLACE')(args.slice(0, 3))
      : templates('REGEXP_REPLACE($1, $2, $3, 1, 1)')(args),
  to_timestamp: templates('TO_TIMESTAMP_LTZ(ROUND(($1) * 1000000)::BIGINT, 6)'),
  random: templates('UNIFORM(0::FLOAT, 1::FLOAT, RANDOM())'),
  'log log10': templates('LOG(10, $1)'),

  // Snowflake lacks these.
  strftime: (args) => formatted('TO_CHAR')(args) ?? formatted('TO_CHAR')(args.toReversed()),
  strptime: formatted('TO_TIMESTAMP_NTZ'),
  try_strptime: formatted('TRY_TO_TIMESTAMP_NTZ'),
  date_diff: renamed('DATEDIFF'),
  datepart: renamed('DATE_PART'),
  datetrunc: renamed('DATE_TRUNC'),
  date_add: templates('(($1) + $2)'),
  make_date: templates('DATE_FROM_PARTS($1, $2, $3)'),
  isodow: renamed('DAYOFWEEKISO'),
  today: templates('CURRENT_DATE()'),
  'now get_current_timestamp': templates('CURRENT_TIMESTAMP()'),
  if: renamed('IFF'),
  count: templates('COUNT(*)'),
  'arg_max argmax': renamed('MAX_BY'),
  'arg_min argmin': renamed('MIN_BY'),
  bool_and: renamed('BOOLAND_AGG'),
  bool_or: renamed('BOOLOR_AGG'),
  quantile_cont: templates('PERCENTILE_CONT($2) WITHIN GROUP (ORDER BY $1)'),
  'string_agg group_concat listagg': templates("LISTAGG($1, ',')", 'LISTAGG($1, $2)'),
  'list array_agg': renamed('ARRAY_AGG'),
  'strpos instr': templates('POSITION($2, $1)'),
  starts_with: renamed('STARTSWITH'),
  ends_with: renamed('ENDSWITH'),
  regexp_matches: templates('(REGEXP_INSTR($1, $2) > 0)'),
  regexp_full_match: templates('REGEXP_LIKE($1, $2)'),
  regexp_extract: templates(
    'COALESCE(REGEXP_SUBSTR($1, $2), LEFT($1, 0))',
    "COALESCE(REGEXP_SUBSTR($1, $2, 1, 1, 'e', $3), LEFT($1, 0))",
  ),
  'uuid gen_random_uuid': templates('UUID_STRING()'),
};

/** By name in lower case. */
export const DUCKDB_FUNCTIONS: ReadonlyMap<string, Spelling> = new Map(
  Object.entries(SPELLINGS).flatMap(([names, spelling]) =>
    names.split(' ').map((name) => [name, spelling] as const),
  ),
);
