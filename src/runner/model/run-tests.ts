import { explain } from '../../base/errors.js';
import type { Test } from '../../manifest/manifest.js';
import { storeFailuresSteps, testSteps } from '../../statements/tests/test-steps.js';
import type { RenderContext } from '../../render/contract.js';
import { renderTest } from '../../render/index.js';
import { isPermanentError } from './permanent-error.js';
import type { Session } from '../ports/warehouse.js';

export interface TestResult {
  readonly name: string;
  readonly status: 'passed' | 'warned' | 'failed' | 'error';
  /** The count of failing rows, or the error. */
  readonly detail: string | null;
}

/** Runs a test against the tables as they stand. */
export async function runTest(
  render: RenderContext,
  session: Session,
  test: Test,
): Promise<TestResult> {
  const { name } = test;
  try {
    const rendered = { test, sql: await renderTest(render, test, { incremental: false }) };
    for (const step of [...storeFailuresSteps(rendered), ...testSteps(rendered)]) {
      const detail = 'sql' in step ? (await session.query(step.sql)).rows[0]?.[0] : null;
      if (step.kind !== 'run' && typeof detail === 'string')
        return { name, status: step.kind === 'check' ? 'failed' : 'warned', detail };
    }
    return { name, status: 'passed', detail: null };
  } catch (error) {
    if (!isPermanentError(error)) throw error;
    return { name, status: 'error', detail: explain(error) };
  }
}
