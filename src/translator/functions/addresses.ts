import type { Definitions } from './definition.js';

const OCTET = String.raw`(25[0-5]|2[0-4]\d|1?\d?\d)`;
const IPV4 = String.raw`^${OCTET}\.${OCTET}\.${OCTET}\.${OCTET}(/(3[0-2]|[12]?\d))?$`;

const group = (index: number): string =>
  `TRY_CAST(regexp_extract($1, '${IPV4}', ${index}) AS BIGINT)`;
const ADDRESS = `(((${group(1)} * 256 + ${group(2)}) * 256 + ${group(3)}) * 256 + ${group(4)})`;
const PREFIX = group(6);
const SIZE = `(1::BIGINT << (32 - ${PREFIX}))`;
const START = `(${ADDRESS} - ${ADDRESS} % ${SIZE})`;

function parsed(isPermissive: string): string {
  const members = (range: string) =>
    `json_object('family', 4, 'host', split_part($1, '/', 1), 'ip_fields', [${ADDRESS}, 0, 0, 0], 'ip_type', lower($2), ` +
    `'ipv4', ${ADDRESS}, ${range}'netmask_prefix_length', ${PREFIX}, 'snowflake' || chr(36) || 'type', 'ip_address')`;
  const range = `'ipv4_range_end', ${START} + ${SIZE} - 1, 'ipv4_range_start', ${START}, `;
  return (
    `CASE WHEN $1 IS NULL THEN NULL WHEN ${PREFIX} IS NOT NULL THEN ${members(range)} WHEN ${ADDRESS} IS NOT NULL THEN ${members('')} ` +
    "WHEN contains($1, ':') THEN error('PARSE_IP of an IPv6 address is not supported locally') " +
    `WHEN ${isPermissive} THEN json_object('error', 'invalid IP address') ELSE error('Error parsing IP: ' || $1) END`
  );
}

export const ADDRESSES: Definitions = {
  PARSE_IP: ['text text int > json', parsed('FALSE'), parsed('$3 = 1')],
};
