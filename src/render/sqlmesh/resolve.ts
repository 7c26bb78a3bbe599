import type { Manifest, Model, Source } from '../../manifest/manifest.js';
import { foldName, qualified, type Relation } from '../../sql-text/quoting.js';
import { memoized } from '../lookup.js';

export type Resolved = { readonly relation: Relation } & (
  | { readonly model: Model; readonly source?: undefined }
  | { readonly model?: undefined; readonly source?: Source | undefined }
);

/** The first claim on a table stands, so a source from a property file beats one that was inferred. */
const byTable = <T extends Pick<Model, 'relation' | 'namedAs'>>(inputs: readonly T[]) =>
  new Map(inputs.toReversed().map((input) => [qualified(input.namedAs ?? input.relation), input]));

const tablesOf = memoized(({ models, sources }: Manifest) => ({
  models: byTable(models),
  sources: byTable(sources),
  inAnyCase: new Map([...byTable(models)].map(([name, model]) => [name.toUpperCase(), model])),
}));

/** A name of one or two parts lies in the environment's database, and one of one in its schema. */
function relationOf({ environment }: Manifest, parts: readonly string[]): Relation {
  const [name = '', schema = environment.schema, database = environment.database] =
    parts.toReversed();
  return {
    database: foldName(database),
    schema: foldName(schema || 'public'),
    name: foldName(name),
  };
}

/** The model that builds the named table, or else the source that declares it. */
export function resolveTable(manifest: Manifest, parts: readonly string[]): Resolved {
  const { models, sources, inAnyCase } = tablesOf(manifest);
  const relation = relationOf(manifest, parts);
  // The database that config.yaml connects to is where its models were, whichever holds them now.
  const isHome =
    parts.length === 3 &&
    relation.database.toUpperCase() === manifest.code.sqlmesh?.database?.toUpperCase();
  const source = sources.get(qualified(relation));
  // Most engines fold names to lower case, so their projects write `"port"."tides"` for `port.tides`.
  const modelAt = (name: string) =>
    models.get(name) ?? (source ? undefined : inAnyCase.get(name.toUpperCase()));
  const model =
    modelAt(qualified(relation)) ??
    (isHome ? modelAt(qualified(relationOf(manifest, parts.slice(1)))) : undefined);
  return model ? { model, relation: model.relation } : { source, relation };
}
