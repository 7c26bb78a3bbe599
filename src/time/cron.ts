import { Cron } from 'croner';

/** The first tick after `afterMs`. An hour that happens twice ticks once. */
export function nextTickMs(cron: string, timezone: string, afterMs: number): number {
  const schedule = new Cron(cron, { timezone });
  // Within the repeated hour, the next tick by the wall clock can lie in the past.
  for (let tick = schedule.nextRun(new Date(afterMs)); tick; tick = schedule.nextRun(tick)) {
    if (tick.getTime() > afterMs) return tick.getTime();
  }
  return Infinity;
}

/** The last tick at or before `nowMs`. */
export function lastTickMs(cron: string, timezone: string, nowMs: number): number {
  const justAfter = new Date(Math.floor(nowMs / 1000) * 1000 + 1000);
  const ticks = new Cron(cron, { timezone }).previousRuns(2, justAfter);
  return ticks.map((tick) => tick.getTime()).find((ms) => ms <= nowMs) ?? -Infinity;
}
