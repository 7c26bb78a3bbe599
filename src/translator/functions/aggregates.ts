import { divide } from '../arithmetic.js';
import { sortKey } from '../comparisons.js';
import { cast, coerce, portable, unify } from '../convert.js';
import { constant, duckText, expr, NULL_EXPR, sqlList, unsupported, type Expr } from '../expr.js';
import { decimal, duckType, FLOAT, INT, TEXT, VARIANT } from '../types.js';
import { aggregate } from './code.js';
import type { Call, Definitions } from './definition.js';

const distinct = (call: Call): string => (call.distinct ? 'DISTINCT ' : '');

const numeric = (value: Expr): Expr => coerce(value, value.type.kind === 'text' ? FLOAT : INT);

function sum(call: Call, value: Expr): Expr {
  const { sql, type } = numeric(value);
  const total = type.kind === 'number' ? decimal(38, type.scale) : type;
  return expr(`sum(${distinct(call)}${sql})${call.window}`, total);
}

function count(call: Call, ...values: Expr[]): Expr {
  const complete = values.map(({ sql }) => `${sql} IS NOT NULL`).join(' AND ');
  const counted =
    values.length > 1 ? `CASE WHEN ${complete} THEN (${sqlList(values)}) END` : values[0]?.sql;
  return expr(`count(${distinct(call)}${counted ?? '*'})${call.window}`, INT);
}

function average(call: Call, value: Expr): Expr {
  const number = numeric(value);
  if (number.type.kind !== 'number')
    return expr(`avg(${distinct(call)}${number.sql})${call.window}`, number.type);
  return divide(sum(call, number), count(call, number), call.window ? 3 : 6);
}

function extreme(call: Call, value: Expr): Expr {
  const name = call.name.toLowerCase();
  const { sql, type } = portable(value);
  const text =
    type.kind === 'variant' ? `arg_${name}(${sql}, ${sortKey(value)})` : `${name}(${sql})`;
  return expr(text + call.window, type);
}

/** DuckDB orders a DISTINCT aggregate only by its argument, so the values are gathered first. */
function gathered(call: Call, value: Expr, item: Expr): string {
  const filter = ` FILTER (WHERE ${item.sql} IS NOT NULL)${call.window}`;
  if (!call.distinct) return `list(${item.sql}${call.order})${filter}`;
  const [term] = call.orderedBy ?? [];
  if (term && term.value.sql !== value.sql)
    unsupported(`${call.name}(DISTINCT …) ordered by another value`);
  const pairs = `list(DISTINCT {'k': ${sortKey(value)}, 'v': ${item.sql}})${filter}`;
  const direction = term?.direction.startsWith('DESC') ? 'DESC' : 'ASC';
  return `list_transform(list_sort(${pairs}, '${direction}'), lambda "$pair": "$pair".v)`;
}

function listagg(call: Call, value: Expr, separator?: Expr): Expr {
  const between = duckText(separator ? constant(separator, 'A separator of LISTAGG') : '');
  const joined = `array_to_string(${gathered(call, value, coerce(value, TEXT))}, ${between})`;
  return expr(`COALESCE(${joined}, '')`, TEXT);
}

const arrayAgg = (call: Call, value: Expr): Expr =>
  expr(`to_json(COALESCE(${gathered(call, value, cast(value, VARIANT))}, []))`, VARIANT);

/** Interpolates in the exact type, with three more decimals, as Snowflake does. */
function percentile(call: Call, value: Expr, fraction: string): Expr {
  const { sql, type } = numeric(value);
  const wider =
    type.kind === 'number' ? decimal(type.precision + 3, Math.min(type.scale + 3, 37)) : type;
  return expr(
    `quantile_cont(CAST(${sql} AS ${duckType(wider)}), ${fraction})${call.window}`,
    wider,
  );
}

function withinGroup(call: Call, fraction: Expr): Expr {
  const term = call.orderedBy?.[0] ?? unsupported(`${call.name} without WITHIN GROUP`);
  const share = constant(fraction, `A fraction of ${call.name}`);
  const descending = term.direction.startsWith('DESC');
  if (call.name === 'PERCENTILE_CONT')
    return percentile(call, term.value, descending ? `1 - ${share}` : share);
  const { sql, type } = term.value;
  return expr(`quantile_disc(${sql}, ${descending ? '-' : ''}${share})${call.window}`, type);
}

function shifted(call: Call, value: Expr, offset?: Expr, fallback?: Expr): Expr {
  const { values, type } = unify([portable(value), fallback ?? NULL_EXPR]);
  const [own, other] = values.map(({ sql }) =>
    fallback ? `CAST(${sql} AS ${duckType(type)})` : sql,
  );
  const args = [own, offset?.sql ?? '1', ...(fallback ? [other] : [])].join(', ');
  return expr(`${call.name.toLowerCase()}(${args}${call.nulls})${call.window}`, type);
}

function ratio(call: Call, value: Expr): Expr {
  const total = sum(call, value);
  const whole = expr(`nullif(${total.sql}, 0)`, total.type);
  const part = numeric(value);
  return part.type.kind === 'number'
    ? divide(part, whole)
    : expr(`(${part.sql} / ${whole.sql})`, FLOAT);
}

export const AGGREGATES: Definitions = {
  COUNT: aggregate(0, Infinity, count),
  SUM: aggregate(1, 1, sum),
  AVG: aggregate(1, 1, average),
  'MIN MAX': aggregate(1, 1, extreme),
  LISTAGG: aggregate(1, 2, listagg),
  'ARRAY_AGG ARRAYAGG': aggregate(1, 1, arrayAgg),
  ARRAY_UNIQUE_AGG: aggregate(1, 1, (call, value) => arrayAgg({ ...call, distinct: true }, value)),
  MEDIAN: aggregate(1, 1, (call, value) => percentile(call, value, '0.5')),
  'PERCENTILE_CONT PERCENTILE_DISC': aggregate(1, 1, withinGroup),
  'LAG LEAD': aggregate(1, 3, shifted),
  RATIO_TO_REPORT: aggregate(1, 1, ratio),
  'GROUPING GROUPING_ID': aggregate(1, Infinity, ({ args }) =>
    expr(`grouping(${sqlList(args)})`, INT),
  ),
  // Snowflake's COUNT_IF is a sum, and so NULL over no rows.
  COUNT_IF: ['bool > int', 'CAST(sum(CASE WHEN $1 THEN 1 ELSE 0 END)$w AS BIGINT)'],
  'APPROX_COUNT_DISTINCT HLL': ['any > int', 'count(DISTINCT $1)$w'],
  APPROX_PERCENTILE: ['float number > float', 'quantile_cont($1, $2)$w'],
  ANY_VALUE: ['any > same', 'any_value($d$1)$w'],
  MODE: ['any > same', 'mode($1)$w'],
  MAX_BY: ['any any > same', 'arg_max_null($1, $2)$w'],
  MIN_BY: ['any any > same', 'arg_min_null($1, $2)$w'],
  BOOLAND_AGG: ['bool > bool', 'bool_and($1)$w'],
  BOOLOR_AGG: ['bool > bool', 'bool_or($1)$w'],
  BOOLXOR_AGG: ['bool > bool', '(sum(CAST($1 AS INTEGER))$w = 1)'],
  BITAND_AGG: ['int > int', 'bit_and($1)$w'],
  BITOR_AGG: ['int > int', 'bit_or($1)$w'],
  BITXOR_AGG: ['int > int', 'bit_xor($d$1)$w'],
  'STDDEV STDDEV_SAMP': ['float > float', 'stddev_samp($d$1)$w'],
  STDDEV_POP: ['float > float', 'stddev_pop($d$1)$w'],
  'VARIANCE VAR_SAMP VARIANCE_SAMP': ['float > float', 'var_samp($d$1)$w'],
  'VAR_POP VARIANCE_POP': ['float > float', 'var_pop($d$1)$w'],
  CORR: ['float float > float', "nullif(corr($1, $2)$w, 'nan'::DOUBLE)"],
  COVAR_POP: ['float float > float', 'covar_pop($1, $2)$w'],
  COVAR_SAMP: ['float float > float', 'covar_samp($1, $2)$w'],
  REGR_SLOPE: ['float float > float', "nullif(regr_slope($1, $2)$w, 'nan'::DOUBLE)"],
  REGR_INTERCEPT: ['float float > float', 'regr_intercept($1, $2)$w'],
  REGR_R2: ['float float > float', 'regr_r2($1, $2)$w'],
  REGR_COUNT: ['float float > int', 'count($1 + $2)$w'],
  REGR_AVGX: ['float float > float', 'regr_avgx($1, $2)$w'],
  REGR_AVGY: ['float float > float', 'regr_avgy($1, $2)$w'],
  SKEW: ['float > float', 'skewness($1)$w'],
  KURTOSIS: ['float > float', 'kurtosis($1)$w'],
  OBJECT_AGG: [
    'text json > json',
    `CAST('{' || COALESCE(array_to_string(list_sort(list(to_json(CAST($1 AS VARCHAR)) || ':' || $2)$w), ','), '') || '}' AS JSON)`,
  ],
  ROW_NUMBER: ['> int', 'row_number()$w'],
  RANK: ['> int', 'rank()$w'],
  DENSE_RANK: ['> int', 'dense_rank()$w'],
  PERCENT_RANK: ['> float', 'percent_rank()$w'],
  CUME_DIST: ['> float', 'cume_dist()$w'],
  NTILE: ['int > int', 'ntile($1)$w'],
  FIRST_VALUE: ['any > same', 'first_value($1$n)$w'],
  LAST_VALUE: ['any > same', 'last_value($1$n)$w'],
  NTH_VALUE: ['any int > same', 'nth_value($1, $2$n)$w'],
  CONDITIONAL_TRUE_EVENT: ['bool > int', 'count(CASE WHEN $1 THEN 1 END)$w'],
};
