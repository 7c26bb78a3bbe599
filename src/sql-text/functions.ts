/** `scalar` is a promise: the same arguments give the same value, whatever the other rows are. */
export type Role = 'scalar' | 'aggregate' | 'ranking' | 'clock' | 'volatile' | 'unknown';

// Lower case: the parser's tags. Upper case: Snowflake's functions that it leaves as plain calls.
const NAMES: Readonly<Record<Exclude<Role, 'unknown'>, string>> = {
  scalar: `
    and or not neg add sub mul div mod eq neq lt lte gt gte null_safe_eq null_safe_neq concat like
    i_like in between is is_null is_true is_false case cast try_cast tuple interval exists any all
    subscript j_s_o_n_extract json_extract array_func map_func named_argument star bitwise_and
    bitwise_or bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift coalesce if_func nvl
    nvl2 null_if if_null decode greatest least upper lower length l_trim r_trim trim reverse initcap
    ascii chr unicode soundex substring replace left right repeat lpad rpad split str_position
    position concat_ws contains starts_with ends_with levenshtein regexp_like regexp_replace
    regexp_extract abs sqrt cbrt ln exp log sign power mod_func round floor ceil pi radians degrees
    sin cos tan asin acos atan atan2 year month day hour minute second quarter day_of_week
    day_of_week_iso day_of_month day_of_year week_of_year year_of_week year_of_week_iso extract
    date_add date_diff last_day next_day add_months months_between to_number to_char parse_json
    to_json typeof to_array array_size array_length array_contains array_position array_append
    array_prepend array_compact array_distinct array_except array_remove array_to_string
    array_flatten array_sort s_h_a s_h_a2 hex

    COALESCE IFF IFNULL NVL NVL2 NULLIF NULLIFZERO ZEROIFNULL DECODE EQUAL_NULL GREATEST LEAST
    GREATEST_IGNORE_NULLS LEAST_IGNORE_NULLS BOOLAND BOOLOR BOOLNOT BOOLXOR
    ABS CEIL FLOOR ROUND TRUNC TRUNCATE MOD SIGN SQRT SQUARE CBRT EXP LN LOG POW POWER DIV0 DIV0NULL
    PI SIN COS TAN COT ASIN ACOS ATAN ATAN2 SINH COSH TANH DEGREES RADIANS HAVERSINE WIDTH_BUCKET
    BITAND BITOR BITXOR BITNOT BITSHIFTLEFT BITSHIFTRIGHT GETBIT
    CONCAT CONCAT_WS LOWER UPPER INITCAP LEN LENGTH OCTET_LENGTH BIT_LENGTH LEFT RIGHT LPAD RPAD TRIM
    LTRIM RTRIM SUBSTR SUBSTRING REPLACE TRANSLATE INSERT REPEAT REVERSE SPACE SPLIT SPLIT_PART
    STRTOK STRTOK_TO_ARRAY CHARINDEX POSITION CONTAINS STARTSWITH ENDSWITH ASCII CHR CHAR UNICODE
    EDITDISTANCE JAROWINKLER_SIMILARITY SOUNDEX LIKE ILIKE RLIKE REGEXP_LIKE REGEXP_COUNT
    REGEXP_INSTR REGEXP_REPLACE REGEXP_SUBSTR REGEXP_SUBSTR_ALL PARSE_URL PARSE_IP
    MD5 MD5_HEX MD5_BINARY MD5_NUMBER_LOWER64 MD5_NUMBER_UPPER64 SHA1 SHA1_HEX SHA1_BINARY SHA2
    SHA2_HEX SHA2_BINARY HASH BASE64_ENCODE BASE64_DECODE_STRING TRY_BASE64_DECODE_STRING HEX_ENCODE
    HEX_DECODE_STRING TRY_HEX_DECODE_STRING
    DATE TIME DATE_TRUNC DATE_PART DATEADD TIMEADD TIMESTAMPADD DATEDIFF TIMEDIFF TIMESTAMPDIFF
    ADD_MONTHS MONTHS_BETWEEN LAST_DAY NEXT_DAY PREVIOUS_DAY TIME_SLICE CONVERT_TIMEZONE YEAR QUARTER
    MONTH WEEK WEEKISO WEEKOFYEAR YEAROFWEEK YEAROFWEEKISO DAY DAYOFMONTH DAYOFWEEK DAYOFWEEKISO
    DAYOFYEAR HOUR MINUTE SECOND DAYNAME MONTHNAME DATE_FROM_PARTS TIME_FROM_PARTS
    TIMESTAMP_FROM_PARTS TIMESTAMP_NTZ_FROM_PARTS TIMESTAMP_LTZ_FROM_PARTS TIMESTAMP_TZ_FROM_PARTS
    TO_CHAR TO_VARCHAR TO_BINARY TO_BOOLEAN TO_DATE TO_TIME TO_TIMESTAMP TO_TIMESTAMP_NTZ
    TO_TIMESTAMP_LTZ TO_TIMESTAMP_TZ TO_NUMBER TO_NUMERIC TO_DECIMAL TO_DOUBLE TO_VARIANT TO_OBJECT
    TO_ARRAY TO_JSON TRY_TO_BINARY TRY_TO_BOOLEAN TRY_TO_DATE TRY_TO_TIME TRY_TO_TIMESTAMP
    TRY_TO_TIMESTAMP_NTZ TRY_TO_TIMESTAMP_LTZ TRY_TO_TIMESTAMP_TZ TRY_TO_NUMBER TRY_TO_NUMERIC
    TRY_TO_DECIMAL TRY_TO_DOUBLE
    PARSE_JSON TRY_PARSE_JSON CHECK_JSON JSON_EXTRACT_PATH_TEXT GET GET_PATH GET_IGNORE_CASE TYPEOF
    STRIP_NULL_VALUE IS_NULL_VALUE IS_ARRAY IS_OBJECT IS_BOOLEAN IS_INTEGER IS_DECIMAL IS_DOUBLE
    IS_VARCHAR AS_ARRAY AS_OBJECT AS_BOOLEAN AS_INTEGER AS_NUMBER AS_DOUBLE AS_VARCHAR
    OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL OBJECT_INSERT OBJECT_DELETE OBJECT_PICK OBJECT_KEYS
    ARRAY_CONSTRUCT ARRAY_CONSTRUCT_COMPACT ARRAY_APPEND ARRAY_PREPEND ARRAY_CAT ARRAY_COMPACT
    ARRAY_CONTAINS ARRAY_DISTINCT ARRAY_EXCEPT ARRAY_FLATTEN ARRAY_GENERATE_RANGE ARRAY_INSERT
    ARRAY_INTERSECTION ARRAY_MAX ARRAY_MIN ARRAY_POSITION ARRAY_REMOVE ARRAY_SIZE ARRAY_SLICE
    ARRAY_SORT ARRAY_TO_STRING ARRAYS_OVERLAP`,
  aggregate: `
    count count_if sum avg min max median mode any_value stddev stddev_pop stddev_samp variance
    var_pop var_samp skewness array_agg array_unique_agg list_agg within_group percentile_cont
    percentile_disc approx_percentile approx_distinct approx_count_distinct logical_and logical_or
    bool_xor_agg bitwise_and_agg bitwise_or_agg bitwise_xor_agg

    MAX_BY MIN_BY LISTAGG ARRAY_AGG ARRAYAGG ARRAY_UNIQUE_AGG ARRAY_UNION_AGG OBJECT_AGG BOOLAND_AGG
    BOOLOR_AGG BOOLXOR_AGG BITAND_AGG BITOR_AGG BITXOR_AGG HASH_AGG HLL APPROX_COUNT_DISTINCT
    APPROX_PERCENTILE APPROX_TOP_K PERCENTILE_CONT PERCENTILE_DISC CORR COVAR_POP COVAR_SAMP KURTOSIS
    SKEW STDDEV_POP STDDEV_SAMP VAR_POP VAR_SAMP VARIANCE_POP VARIANCE_SAMP REGR_AVGX REGR_AVGY
    REGR_COUNT REGR_INTERCEPT REGR_R2 REGR_SLOPE REGR_SXX REGR_SXY REGR_SYY`,
  ranking: `
    row_number rank dense_rank percent_rank cume_dist n_tile lead lag first_value last_value nth_value
    RATIO_TO_REPORT CONDITIONAL_CHANGE_EVENT CONDITIONAL_TRUE_EVENT`,
  clock: `
    current_date current_time current_timestamp current_timestamp_l_t_z
    CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP SYSDATE SYSTIMESTAMP GETDATE
    NOW`,
  volatile: `
    random rand nextval RANDOM UNIFORM NORMAL ZIPF RANDSTR UUID_STRING SEQ1 SEQ2 SEQ4 SEQ8`,
};

const ROLES = new Map(
  Object.entries(NAMES).flatMap(([role, names]) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, role as Role] as const),
  ),
);

export const roleOf = (name: string): Role => ROLES.get(name) ?? 'unknown';

/** The functions that may be called without brackets. */
export const BRACKETLESS_FUNCTIONS: ReadonlySet<string> = new Set(
  'CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP CURRENT_USER'.split(' '),
);
