import type { Definitions } from './definition.js';

const PATTERN = String.raw`^([a-zA-Z][a-zA-Z0-9+.-]*):(//([^/?#]*)/?)?([^?#]*)(\?[^#]*)?(#.*)?$`;
const GROUPS = "['scheme', 'slashes', 'authority', 'path', 'query', 'fragment']";

const after = (part: string): string =>
  `CASE WHEN "$u"['${part}'] <> '' THEN "$u"['${part}'][2:] END`;
const [NAME, VALUE] = [`split_part("$q", '=', 1)`, `regexp_extract("$q", '=(.*)', 1)`];
const PAIRS = `list_filter(string_split("$u"['query'][2:], '&'), lambda "$q": "$q" <> '')`;
/** Of two parameters with one name, the later is kept. */
const LAST_PAIRS = `list_filter(${PAIRS}, lambda "$q", "$i": NOT list_contains(list_transform(${PAIRS}["$i" + 1:], lambda "$r": split_part("$r", '=', 1)), ${NAME}))`;
const MEMBERS = `list_transform(${LAST_PAIRS}, lambda "$q": to_json(${NAME}) || ':' || CASE WHEN contains("$q", '=') THEN to_json(${VALUE}) ELSE 'null' END)`;

const PARTS = {
  fragment: after('fragment'),
  host: String.raw`nullif(regexp_replace("$u"['authority'], ':\d+$', ''), '')`,
  parameters: `CAST('{' || nullif(array_to_string(list_sort(${MEMBERS}), ','), '') || '}' AS JSON)`,
  path: `"$u"['path']`,
  port: String.raw`nullif(regexp_extract("$u"['authority'], ':(\d+)$', 1), '')`,
  query: after('query'),
  scheme: `"$u"['scheme']`,
};

function parsed(isPermissive: string): string {
  const members = Object.entries(PARTS).map(([key, sql]) => `'${key}', ${sql}`);
  const parts = `list_transform([regexp_extract($1, '${PATTERN}', ${GROUPS})], lambda "$u": json_object(${members.join(', ')}))[1]`;
  return (
    `CASE WHEN regexp_matches($1, '${PATTERN}') THEN ${parts} WHEN $1 IS NULL THEN NULL ` +
    `WHEN ${isPermissive} THEN json_object('error', 'scheme not specified') ` +
    "ELSE error('Error parsing URL: scheme not specified') END"
  );
}

export const URLS: Definitions = {
  PARSE_URL: ['text int > json', parsed('FALSE'), parsed('$2 = 1')],
};
