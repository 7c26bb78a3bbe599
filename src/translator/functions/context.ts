import { cast } from '../convert.js';
import { expr, textLiteral } from '../expr.js';
import { fieldNamed } from '../scope.js';
import { DATE, INSTANT, INT, TIME, TIMESTAMP, type Type } from '../types.js';
import { scalar } from './code.js';
import type { Definition, Definitions } from './definition.js';

/** A session variable stands in for the clock, so a view reads the time of its reader. */
export const CLOCK_VARIABLE = 'tidemark_now';

/** The name under which SEQ4() and its kin find a generator's row number. */
export const GENERATED_ROW = '$row';

const NOW = expr(`COALESCE(CAST(getvariable('${CLOCK_VARIABLE}') AS TIMESTAMPTZ), now())`, INSTANT);

const now = (type: Type): Definition => scalar(0, 1, () => cast(NOW, type));

export const CONTEXT: Definitions = {
  'CURRENT_TIMESTAMP LOCALTIMESTAMP GETDATE SYSTIMESTAMP': now(INSTANT),
  SYSDATE: now(TIMESTAMP),
  CURRENT_DATE: now(DATE),
  'CURRENT_TIME LOCALTIME': now(TIME),
  CURRENT_DATABASE: scalar(0, 0, ({ scope }) => textLiteral(scope.context.database)),
  CURRENT_SCHEMA: scalar(0, 0, ({ scope }) => textLiteral(scope.context.schema)),
  'CURRENT_USER CURRENT_ROLE CURRENT_WAREHOUSE CURRENT_ACCOUNT CURRENT_ACCOUNT_NAME CURRENT_ORGANIZATION_NAME CURRENT_REGION':
    ['> text', "'LOCAL'"],
  UUID_STRING: [
    'text text > text',
    'CAST(uuid() AS VARCHAR)',
    "regexp_replace(lower(sha1(unhex(replace($1, '-', '')) || encode($2))), '^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*', " +
      "'\\1-\\2-5\\3-' || substr('89ab89ab89ab89ab', strpos('0123456789abcdef', substr(sha1(unhex(replace($1, '-', '')) || encode($2)), 17, 1)), 1) || '\\4-\\5')",
  ],
  'SEQ1 SEQ2 SEQ4 SEQ8': scalar(0, 1, ({ scope }) => {
    const generated = scope.sources.some(({ fields }) => fieldNamed(fields, GENERATED_ROW));
    const alone = generated && scope.sources.length === 1;
    return expr(alone ? `"${GENERATED_ROW}"` : '(row_number() OVER () - 1)', INT);
  }),
  RANDOM: scalar(0, 1, () => expr('CAST((random() - 0.5) * 1.8446744e19 AS BIGINT)', INT)),
};
