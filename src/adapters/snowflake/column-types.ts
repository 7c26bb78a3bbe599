/** The default length. Expressions report more, and widening a column to that would gain nothing. */
const UNBOUNDED_LENGTH = 16_777_216;

/** The catalog's spelling of a type that DESCRIBE or the information schema gives. */
export function catalogType(spelled: string): string {
  const [, family = '', size = ''] = /^(\w+)(?:\(([\d, ]+)\))?/.exec(spelled.toUpperCase()) ?? [];
  switch (family) {
    case 'TEXT':
    case 'VARCHAR':
      return size === '' || Number(size) >= UNBOUNDED_LENGTH ? 'VARCHAR' : `VARCHAR(${size})`;
    case 'NUMBER':
      return `NUMBER(${size.replaceAll(' ', '') || '38,0'})`;
    // Their parameters are types, without which they cannot be declared.
    case 'ARRAY':
    case 'OBJECT':
      return spelled.includes('(') ? spelled : family;
    case 'MAP':
    case 'VECTOR':
      return spelled;
    default:
      return family;
  }
}

/** The type of a result's column. The driver does not pass on a text's length. */
export function wireType(type: string, precision: number, scale: number): string {
  if (type === 'fixed') return `NUMBER(${precision},${scale})`;
  return type === 'real' ? 'FLOAT' : catalogType(type);
}
