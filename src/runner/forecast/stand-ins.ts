import { graphOf, isTransparent, modelsNamed, reach } from '../../manifest/graph.js';
import type { Manifest, Model } from '../../manifest/manifest.js';
import { takeUnits, wantedRange } from '../../planning/batch-ranges.js';
import { qualified, quoteName } from '../../sql-text/quoting.js';
import { replaceTables } from '../../analysis/tokens/tables.js';
import { findBatching } from '../../manifest/manifest.js';
import { renderModel } from '../../render/index.js';
import { isPermanentError } from '../model/permanent-error.js';
import type { BuildContext } from '../model/context.js';
import type { Session } from '../ports/warehouse.js';

/**
 * The tables that a run would make anew. A child's statements depend on its columns, and those on
 * its parents', so a query with no rows stands in for each while columns are asked for.
 */
export class StandIns {
  private readonly absent = new Set<string>();
  private readonly queries = new Map<string, string>();
  private manifest: Manifest | undefined;

  async add(context: BuildContext, { exists, describe }: { exists: boolean; describe: boolean }) {
    const { model, request, render, session, ports } = context;
    this.manifest = ports.manifest;
    if (!exists) this.absent.add(model.name);
    // A snapshot has columns that its query does not.
    if (!describe || model.build.kind === 'snapshot') return;
    const batching = findBatching(model);
    const window = batching && takeUnits(batching, wantedRange(batching, request.nowMs), 1)[0];
    try {
      const { sql } = await renderModel(render, model, { incremental: false, window });
      const columns = await session.describe(sql);
      const nulls = columns.map(({ name, type }) => `null::${type} as ${quoteName(name)}`);
      this.queries.set(qualified(model.relation), `(select ${nulls.join(', ')} limit 0)`);
    } catch (error) {
      if (!isPermanentError(error)) throw error;
    }
  }

  /** The model reads something that does not exist yet. */
  precede(model: Model): boolean {
    if (!this.manifest) return false;
    const graph = graphOf(this.manifest);
    const behind = (name: string) => modelsNamed(graph, [name]).find(isTransparent)?.parents;
    return [...reach(model.parents, behind)].some((name) => this.absent.has(name));
  }

  within(session: Session): Session {
    const replaced = (sql: string) =>
      replaceTables(sql, (table) => this.queries.get(qualified(table)));
    return {
      query: (sql) => session.query(sql),
      inspect: (...what) => session.inspect(...what),
      submit: (script, batch) => session.submit(script, batch),
      outcome: (queryId, waitMs) => session.outcome(queryId, waitMs),
      cancel: (queryId) => session.cancel(queryId),
      close: () => session.close(),
      async describe(sql) {
        if (replaced(sql) === sql) return session.describe(sql);
        // A query may name columns by their schema too, which a stand-in does not answer to.
        return session.describe(replaced(sql)).catch(() => session.describe(sql));
      },
    };
  }
}
