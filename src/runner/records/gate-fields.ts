import type { QueryResult } from '../../sql-text/catalog.js';
import type { BuiltAs, PassedTests, TestResult } from './test-results.js';

declare module './records.js' {
  interface ModelProgress {
    readonly tests?: readonly TestResult[] | undefined;
    readonly passedTests?: PassedTests | undefined;
    /** For a run's own hooks: the first that has not run, and the first after the script in flight. */
    readonly hooks?: { readonly from: number; readonly next?: number | undefined } | undefined;
  }
  interface ModelRecord {
    readonly passedTests?: PassedTests | undefined;
    readonly warnedTests?: readonly TestResult[] | undefined;
    readonly testsRun?: Readonly<Record<string, string>> | undefined;
    readonly builtAs?: BuiltAs | undefined;
  }
}

declare module '../ports/ports.js' {
  interface Ports {
    readonly runPython?: ((job: PythonJob) => Promise<QueryResult>) | undefined;
  }
  interface PythonJob {
    readonly code: string;
    readonly output: string;
    readonly tables: readonly (QueryResult & { readonly name: string })[];
  }
}
