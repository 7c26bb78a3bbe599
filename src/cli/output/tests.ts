import { describeResult, hasFailed, type TestResult } from '../../runner/index.js';
import { counted } from './print.js';

export function countTests(results: readonly TestResult[]): string {
  const having = (status: TestResult['status']) =>
    results.filter((it) => it.status === status).length;
  const others = [
    [having('failed'), 'failed'],
    [having('error'), 'could not run'],
    [having('warned'), 'warned'],
  ] as const;
  const parts = others.filter(([count]) => count > 0).map(([count, what]) => `, ${count} ${what}`);
  return `${having('passed')} of ${counted(results.length, 'test')} passed${parts.join('')}.`;
}

/** Every test that failed, each with some of its rows. */
export const sampleLines = (results: readonly TestResult[]): string[] =>
  results
    .filter(hasFailed)
    .flatMap((result) => [
      describeResult(result),
      ...(result.sample ?? []).map((row) => `  ${row}`),
    ]);
