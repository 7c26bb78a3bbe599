const PLAIN = { '.': /^-?(0|[1-9]\d*)(\.\d+)?$/, ',': /^-?(0|[1-9]\d*)$/ };
const SPELT = {
  '.': /^([+-]?)(\d*|[1-9]\d{0,2}(?:[, '\u2019\u00a0\u202f]\d{3})+)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i,
  ',': /^([+-]?)(\d*|[1-9]\d{0,2}(?:[. '\u2019\u00a0\u202f]\d{3})+)(?:,(\d*))?(?:e([+-]?\d{1,3}))?$/i,
};
/** 007, a phone number, a product code such as 12e345, and an ordinal. */
const CODE = /^[+-]?0\d|^\+[\d ]{7,}$|^\d+e\d+$|\.$/i;

export const NOT_FINITE = /^(nan|[+-]?inf(inity)?)$/i;

/** The number in plain digits. What may as well be a code is one only in a column declared so. */
export function readNumber(written: string, decimal: '.' | ',', isDeclared: boolean) {
  if (PLAIN[decimal].test(written)) return written;
  if (NOT_FINITE.test(written)) return written.toLowerCase().replace('inity', '');
  // dbt drops a currency sign and a percent sign too.
  let text = written
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize('NFKC'))
    .replace('\u2212', '-')
    .replace(/^([(-]?)\p{Sc}\s?|\s?[\p{Sc}%](?=\)?$)/u, '$1');
  if (isDeclared) text = text.replace(/^\((.*)\)$|^(.*)-$/, '-$1$2');
  else if (CODE.test(text)) return undefined;
  const [, sign, whole = '', fraction = '', exponent = 0] = SPELT[decimal].exec(text) ?? [];
  const digits = whole.replace(/\D/g, '') + fraction;
  if (digits === '') return undefined;
  const point = digits.length - fraction.length + Number(exponent);
  const padded = '0'.repeat(Math.max(0, -point)) + digits.padEnd(point, '0');
  const [before, after] = [padded.slice(0, Math.max(0, point)), padded.slice(Math.max(0, point))];
  return `${sign === '-' ? '-' : ''}${before.replace(/^0+/, '') || '0'}${after && `.${after}`}`;
}

/** Whether a FLOAT would give back these digits. */
export const fitsFloat = (plain: string): boolean =>
  plain.length <= 15 ||
  readNumber(String(Number(plain)), '.', true) === plain.replace(/(\.\d*[1-9])0+$|\.0+$/, '$1');
