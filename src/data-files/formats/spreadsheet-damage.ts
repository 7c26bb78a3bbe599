import { DAY_MS } from '../../time/calendar.js';

/** A value of a file, and where it is. */
export interface Cell {
  readonly text: string;
  readonly line: number;
}

/** Day numbers from 1954 to 2064, with or without a time of day. */
const SERIAL = /^[2-5]\d{4}([.,]\d+)?$/;
/** A spreadsheet shows a whole number of twelve digits or more like this, and saves what it shows. */
const SHORTENED = /^[1-9]([.,]\d{1,5})?E\+1[1-9]$/;
const DATE_LIKE = /^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}/;
const NAMES_A_DATE =
  /(^|[\s_-])(date|datum|datetime|timestamp)($|[\s_-])|(^|[\s_-])day$|[\s_-](at|on|dt)$|[a-z]{3}(?<!up|vali|candi)date$/i;
const DAY_ZERO_MS = Date.UTC(1899, 11, 30);

export const SERIAL_HINT = 'format the column as a date in the spreadsheet, and export it again';

export function describeSerial(name: string, { text }: Cell): string {
  const date = new Date(DAY_ZERO_MS + Number.parseInt(text) * DAY_MS).toISOString().slice(0, 10);
  return `${text} in column ${name} looks like a spreadsheet's serial number for ${date}`;
}

/** Watches a column for what a spreadsheet does to dates and to long numbers. */
export class Damage {
  private firstSerial: Cell | undefined;
  private shortened: Cell | undefined;
  private hasDates = false;
  private hasOthers = false;

  observe(text: string, line: number): void {
    if (text.includes('E+') && SHORTENED.test(text)) this.shortened ??= { text, line };
    if (this.hasOthers) return;
    if (SERIAL.test(text)) this.firstSerial ??= { text, line };
    else if (DATE_LIKE.test(text)) this.hasDates = true;
    else this.hasOthers = true;
  }

  /** A serial number, in a column that holds nothing else but dates. */
  get serial(): Cell | undefined {
    return this.hasOthers ? undefined : this.firstSerial;
  }

  /** Either could be what the author meant, so these are warnings, and the values stay as they are. */
  doubt(name: string): Cell | undefined {
    const { serial, shortened } = this;
    if (serial && (this.hasDates || NAMES_A_DATE.test(name)))
      return { text: `${describeSerial(name, serial)}; ${SERIAL_HINT}`, line: serial.line };
    return (
      shortened && {
        text: `${shortened.text} in column ${name} looks like a long number whose last digits a spreadsheet cut off; export it again with the column as text`,
        line: shortened.line,
      }
    );
  }
}
