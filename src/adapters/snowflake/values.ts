import { DAY_MS } from '../../time/calendar.js';

const NANOS_PER_SECOND = 1_000_000_000n;
/** Snowflake sends a zone as minutes east of UTC, plus this. */
const ZONE_BIAS_MINUTES = 1440;

/** A value of Snowflake's JSON result format, as the exact text that `QueryResult` promises. */
export function exactText(type: string, sent: string | null): string | null {
  if (sent === null) return null;
  switch (type) {
    case 'BOOLEAN':
      return String(/^(1|true)$/i.test(sent));
    case 'DATE':
      return new Date(Number(sent) * DAY_MS).toISOString().replace(/T.*/, '');
    case 'TIME':
      return wallClock(sent, 0).replace(/.* /, '');
    case 'TIMESTAMP_NTZ':
      return wallClock(sent, 0);
    case 'TIMESTAMP_LTZ':
      return wallClock(sent, 0) + zone(0);
    case 'TIMESTAMP_TZ': {
      const [seconds = '', biased = ZONE_BIAS_MINUTES] = sent.split(' ');
      const offsetMinutes = Number(biased) - ZONE_BIAS_MINUTES;
      return wallClock(seconds, offsetMinutes) + zone(offsetMinutes);
    }
    default:
      return sent;
  }
}

/** Only whole seconds pass through `Date`. */
function wallClock(epochSeconds: string, offsetMinutes: number): string {
  const [whole = '', digits = ''] = epochSeconds.split('.');
  const nanos = BigInt(whole + digits.padEnd(9, '0').slice(0, 9));
  const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  const seconds = Number((nanos - fraction) / NANOS_PER_SECOND) + offsetMinutes * 60;
  const clock = new Date(seconds * 1000).toISOString().replace('T', ' ').replace('.000Z', '');
  return clock + `.${String(fraction).padStart(9, '0')}`.replace(/\.?0*$/, '');
}

function zone(offsetMinutes: number): string {
  const clock = new Date(Math.abs(offsetMinutes) * 60_000).toISOString().slice(11, 16);
  return (offsetMinutes < 0 ? '-' : '+') + clock;
}
