import type { InputName } from '../manifest/build.js';
import type { WrittenName } from '../manifest/code.js';
import type { Input, Model, Source } from '../manifest/manifest.js';
import { qualified, timestampLiteral } from '../sql-text/quoting.js';
import { type RelationParts, RelationValue } from './dbt/relation.js';
import { nodesOf } from './lookup.js';
import { ephemeralName, relationNamedBy, writtenExactly } from './names.js';
import type { RenderScope } from './scope.js';

/** A model as this render must read it: replaced, inlined or cut to the batch. `text()` is its SQL. */
export function modelRelation(scope: RenderScope, model: Model): RelationValue {
  scope.reading.models.add(model.name);
  const name = `model:${model.name}` as const;
  const { kind } = model.build;
  const type = kind === 'view' || kind === 'dynamic_table' ? kind : 'table';
  const plain =
    kind === 'ephemeral'
      ? new RelationValue({ identifier: ephemeralName(model.name), type: 'cte', model })
      : named(scope, name, model.code.written, { type, model });
  return cut(scope, model, replaced(scope, plain, scope.options.inputs?.[name]));
}

export function sourceRelation(scope: RenderScope, source: Source): RelationValue {
  scope.reading.sources.add(source.name);
  const name = `source:${source.name}` as const;
  const { inputs } = scope.options;
  const { seed, written } = source.code;
  if (seed !== undefined) scope.reading.models.add(seed);
  const instead = inputs?.[name] ?? seedInstead(scope, source);
  return cut(scope, source, replaced(scope, named(scope, name, written), instead));
}

/** A seed that is elsewhere stands in for a source of its name, while that has no table. */
function seedInstead(
  { context, options, answers }: RenderScope,
  source: Source,
): string | undefined {
  const seed = nodesOf(context.manifest).models.get(source.code.seed ?? '');
  if (!seed) return undefined;
  const staged = options.inputs?.[`model:${seed.name}`];
  const [wanted, seeded] = [qualified(source.relation), qualified(seed.relation)];
  if (wanted === seeded) return staged;
  if (!answers || answers.inspect(source.relation)) return undefined;
  context.say('warn', `${wanted} does not exist, so the seed ${seed.name} is read in its place`);
  return staged ?? seeded;
}

/** `this`. It is never cut to the batch. */
export function selfRelation(scope: RenderScope, written: WrittenName): RelationValue {
  scope.reading.self = true;
  const plain = named(scope, 'this', written);
  if (!scope.options.self) return plain;
  const aside = new RelationValue(writtenExactly(scope.options.self));
  scope.reading.shapes.set(aside.text(), plain.text());
  return aside;
}

function named(
  scope: RenderScope,
  name: InputName | 'this',
  written: WrittenName,
  more?: RelationParts,
): RelationValue {
  const { database, schema, identifier, quoting } = written;
  const relation = new RelationValue({ database, schema, identifier, quoting, ...more });
  scope.reading.names.set(relation.whole(), name);
  return relation;
}

function replaced(
  scope: RenderScope,
  plain: RelationValue,
  sql: string | undefined,
): RelationValue {
  if (sql === undefined) return plain;
  scope.reading.shapes.set(sql, plain.text());
  const relation = relationNamedBy(sql);
  return relation
    ? plain.with({ ...writtenExactly(relation), type: 'table', insteadOf: plain })
    : plain.with({ subquery: sql });
}

function cut(scope: RenderScope, { eventTime }: Input, relation: RelationValue): RelationValue {
  const { window } = scope.options;
  const build = scope.subject.model?.build;
  const microbatch = build?.kind === 'incremental' && build.slicing?.style === 'microbatch';
  if (!microbatch || !window || eventTime === undefined) return relation;
  const [start, end] = [window.startMs, window.endMs].map(timestampLiteral) as [string, string];
  const filter = `${eventTime} >= ${start} and ${eventTime} < ${end}`;
  scope.reading.shapes.set(filter, `${eventTime} in the window`);
  return relation.with({ filter });
}
