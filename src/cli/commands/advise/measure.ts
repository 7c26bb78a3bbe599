import { parenthesized, quoteName } from '../../../sql-text/quoting.js';
import type { Capabilities, Session } from '../../../runner/index.js';

/** How long the query takes alone. Every column is read, so none is skipped, and none is sent back. */
export async function measureMs(
  session: Session,
  { cachedAnswers }: Capabilities,
  sql: string,
): Promise<number> {
  if (cachedAnswers) await session.query('alter session set use_cached_result = false');
  const columns = (await session.describe(sql)).map(({ name }) => quoteName(name));
  // Snowflake can answer a COUNT from metadata, and the embedded warehouse has no HASH.
  const digest = cachedAnswers
    ? `max(hash(${columns.join(', ')}))`
    : columns.map((name) => `count(${name})`).join(', ');
  const startMs = performance.now();
  await session.query(`select ${digest} from ${parenthesized(sql)} as measured`);
  return Math.round(performance.now() - startMs);
}
