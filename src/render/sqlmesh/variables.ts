import { toPlain } from '../../base/yaml-tags.js';
import type { ProjectCode } from '../../manifest/code.js';
import { quoteText } from '../../sql-text/quoting.js';
import {
  dateTimeValue,
  dateValue,
  float,
  getAttribute,
  callValue,
  toText,
  type Value,
} from '../../template/index.js';
import { memoized, own } from '../lookup.js';

const SUFFIXES = ['ds', 'date', 'ts', 'tstz', 'dt', 'dtntz', 'hour', 'millis', 'epoch'];
const CASTS = new Map(Object.entries({ date: 'DATE', dt: 'TIMESTAMP_TZ', dtntz: 'TIMESTAMP_NTZ' }));

export const TIME_VARIABLES = ['start', 'end', 'execution', 'latest'].flatMap((prefix) =>
  SUFFIXES.map((suffix) => `${prefix}_${suffix}`),
);

/** `ms` as a template sees it. An `end_` is inclusive: the last microsecond before `ms`. */
export function timeValue(name: string, boundMs: number): Value {
  const isEnd = name.startsWith('end_');
  const ms = isEnd ? boundMs - 1 : boundMs;
  const instant = (utc: boolean): Value => {
    const microsecond = (ms - Math.floor(ms / 1000) * 1000) * 1000 + (isEnd ? 999 : 0);
    const replace = getAttribute(dateTimeValue(ms, { utc }), 'replace');
    return callValue(replace, [], new Map([['microsecond', microsecond]]));
  };
  switch (name.slice(name.indexOf('_') + 1)) {
    case 'ds':
      return toText(dateValue(ms));
    case 'date':
      return dateValue(ms);
    case 'ts':
      return toText(instant(false));
    case 'tstz':
      return toText(instant(true));
    case 'dt':
      return instant(true);
    case 'dtntz':
      return instant(false);
    case 'hour':
      return new Date(ms).getUTCHours();
    case 'millis':
      return ms;
    default:
      return float(ms / 1000);
  }
}

export function timeSql(name: string, boundMs: number): string {
  const value = timeValue(name, boundMs);
  const cast = CASTS.get(name.slice(name.indexOf('_') + 1));
  if (cast) return `${quoteText(toText(value))}::${cast}`;
  return typeof value === 'string' ? quoteText(value) : toText(value);
}

/** A setting's value as a literal. A list is a tuple, so that it can follow IN. */
export function literalOf(value: unknown): string {
  if (typeof value === 'string') return quoteText(value);
  // A minus before a negative number would start a comment.
  if (typeof value === 'number') return value < 0 ? ` ${value}` : String(value);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (Array.isArray(value)) return `(${value.map(literalOf).join(', ')})`;
  if (typeof value !== 'object' || value === null) return 'NULL';
  const members = Object.entries(value).map(
    ([key, item]) => `${quoteText(key)}: ${literalOf(item)}`,
  );
  return `{${members.join(', ')}}`;
}

/** By lower-case name. The environment's and the command's vars override `config.yaml`. */
export const projectVariables = memoized((code: ProjectCode): ReadonlyMap<string, unknown> => {
  const all = [code.sqlmesh?.variables, own(code.vars, code.package)].flatMap((each) =>
    Object.entries(each ?? {}),
  );
  return new Map(all.map(([name, value]) => [name.toLowerCase(), toPlain(value)]));
});
