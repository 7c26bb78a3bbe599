import type { Manifest } from '../../manifest/manifest.js';
import { asDict, Dict, fromJs, type Value } from '../../template/index.js';
import { memoized } from '../lookup.js';
import type { RenderScope } from '../scope.js';
import { describeGraph } from './nodes/index.js';
import { resolveTags } from './yaml-values.js';

/** One for all templates, as in dbt. A copy for each would make a large project's compile quadratic. */
const sectionsOf = memoized(
  (manifest: Manifest) => asDict(fromJs(resolveTags(describeGraph(manifest)))) ?? new Dict(),
);

/** Packages keep notes for the rest of a run under keys of their own in `graph`. */
const latestOf = memoized<Manifest, { runId?: string; graph?: Dict }>(() => ({}));

/** The `graph` that a run's templates share within one process. */
export function graphOfRun({ context: { manifest, runId }, reading }: RenderScope): Dict {
  const [sections, latest] = [sectionsOf(manifest), latestOf(manifest)];
  const graph = (latest.runId === runId && latest.graph) || new Dict(sections.entries());
  const before = new Dict(
    graph.entries().map(([key, value]) => [key, value === sections.get(key) ? value : copy(value)]),
  );
  Object.assign(latest, { runId, graph });
  reading.undo ??= () => {
    latest.graph = before;
  };
  return graph;
}

function copy(value: Value, depth = 0): Value {
  // A value may hold itself.
  if (depth > 20) return value;
  if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
  return value instanceof Dict
    ? new Dict(value.entries().map(([key, item]) => [key, copy(item, depth + 1)]))
    : value;
}
