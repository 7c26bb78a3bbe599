import type { Manifest } from '../manifest/manifest.js';
import type { NodeResult } from '../render/contract.js';
import { idsByKey } from '../render/dbt/nodes/ids.js';
import { nodesOf } from '../render/lookup.js';
import { printName } from '../render/names.js';
import { describeInvocation, type Invocation, timestampOf } from './metadata.js';

/** `run_results.json`. `which` is the dbt command that does the same. */
export function createRunResults(
  manifest: Manifest,
  invocation: Invocation,
  which: string,
  outcomes: readonly NodeResult[],
) {
  const results = outcomes.flatMap(
    ({ kind, name, status, message, rows, failures = null, startedAtMs, durationMs }) => {
      const id = idsByKey(manifest).get(`${kind}:${name}`);
      if (id === undefined) return [];
      const model = kind === 'model' ? nodesOf(manifest).models.get(name) : undefined;
      const [started, completed] = [startedAtMs, startedAtMs + durationMs].map(timestampOf);
      return {
        unique_id: id,
        status,
        message,
        failures,
        timing:
          status === 'skipped'
            ? []
            : [{ name: 'execute', started_at: started, completed_at: completed }],
        thread_id: 'main',
        execution_time: durationMs / 1000,
        adapter_response:
          rows === undefined
            ? {}
            : { _message: message, code: status.toUpperCase(), rows_affected: rows },
        compiled: null,
        compiled_code: null,
        relation_name: model ? printName(model.code.written) : null,
      };
    },
  );
  return {
    metadata: describeInvocation('run-results/v6', invocation),
    results,
    elapsed_time: (invocation.nowMs - invocation.startedAtMs) / 1000,
    args: { which, target: manifest.environment.target },
  };
}
