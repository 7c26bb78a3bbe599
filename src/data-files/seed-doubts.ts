type Values = readonly (string | null)[];

const NUMBER_OR_DATE = /^\s*([+-]?[\d.,]*\d|\d{4}-\d\d-\d\d.*)\s*$/;

/** Why a column that was read as text may not be what its author meant. */
export function doubtAbout(name: string, values: Values): string | undefined {
  const present = values.filter((value) => value !== null);
  const [odd, ...others] = present.filter((value) => !NUMBER_OR_DATE.test(value));
  if (odd === undefined || others.length > 0 || present.length < 3) return undefined;
  const where = `${JSON.stringify(odd.slice(0, 40))} in row ${values.indexOf(odd) + 1}`;
  return `column ${name} is text only because of ${where}; correct or remove that row`;
}

/** Spreadsheets and data frames write the integer 7 as 7.0, and dbt reads that as an integer. */
export const isWholeWithPoint = (type: string, values: Values): boolean =>
  type.startsWith('NUMBER(18,') &&
  values.every((value) => value === null || /^-?\d+(\.0)?$/.test(value));
