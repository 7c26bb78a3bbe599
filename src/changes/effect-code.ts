import { type Effect, type Hold, HOLDS, type Mode, MODES } from './change.js';

// An effect travels through SQL as one integer, whose digits are: mode, own, requested, hold, and
// three for the input. Where several reach one key, the greatest of each part counts.

const MODE = 1_000_000;
/** The model's own query has just written this key. */
export const OWN_KEY = 100_000;
const REQUESTED = 10_000;
const HOLD = 1000;

/** The least code with this mode. */
export const modeCode = (mode: Mode): number => MODES.indexOf(mode) * MODE;

/** The least hold code with this reason. */
export const holdCode = (hold: Hold): number => HOLDS.indexOf(hold) * HOLD;

export const encodeEffect = ({ mode, hold, cause, input }: Effect): number =>
  modeCode(mode) +
  (cause === 'requested' ? REQUESTED : 0) +
  holdCode(hold) +
  (input === undefined || input + 1 >= HOLD ? 0 : input + 1);

export const decodeEffect = (code: number): Effect => ({
  mode: MODES[Math.floor(code / MODE)] ?? 'look',
  hold: HOLDS[Math.floor((code % REQUESTED) / HOLD)] ?? 'not-applied',
  cause: code % OWN_KEY >= REQUESTED ? 'requested' : 'routine',
  input: code % HOLD === 0 ? undefined : (code % HOLD) - 1,
});

const PARTS = [
  [10 * MODE, MODE],
  [MODE, OWN_KEY],
  [OWN_KEY, REQUESTED],
  [REQUESTED, 1],
] as const;

export const combineEffects = (effects: readonly Effect[]): Effect =>
  decodeEffect(
    PARTS.reduce((sum, [above, unit]) => {
      const parts = effects.map(encodeEffect).map((code) => (code % above) - (code % unit));
      return sum + Math.max(...parts);
    }, 0),
  );

const partSql = (code: string, [above, unit]: (typeof PARTS)[number]): string =>
  unit === 1 ? `mod(${code}, ${above})` : `mod(${code}, ${above}) - mod(${code}, ${unit})`;

/** An aggregate that combines the codes of a group. */
export const combineGroupSql = (code: string): string =>
  PARTS.map((part) => `max(${partSql(code, part)})`).join(' + ');

export const modeSql = (code: string): string => `${code} - mod(${code}, ${MODE})`;
export const holdSql = (code: string): string => `mod(${code}, ${REQUESTED})`;
export const isOwnKeySql = (code: string): string => `mod(${code}, ${MODE}) >= ${OWN_KEY}`;
export const isRequestedSql = (code: string): string => `mod(${code}, ${OWN_KEY}) >= ${REQUESTED}`;

/** A condition on a hold code. */
export const isHoldSql = (code: string, hold: Hold): string =>
  `${code} between ${holdCode(hold)} and ${holdCode(hold) + HOLD - 1}`;
