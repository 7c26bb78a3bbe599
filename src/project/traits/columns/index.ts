import type { InputName } from '../../../manifest/build.js';
import { type ColumnLineage, hashViews, STAR } from '../../../manifest/column-lineage.js';
import type { Model } from '../../../manifest/manifest.js';
import { nodesOf } from '../../../render/lookup.js';
import { foldName } from '../../../sql-text/quoting.js';
import { rowSettings } from '../../link/fingerprint.js';
import type { Lineage } from '../lineage.js';
import { isPartial, type Render, renderFirst, type Workshop } from '../renders.js';
import { findDeclaredKey } from '../unit.js';
import { haveSameText, splitWords } from '../words.js';
import { traceWords } from './ask.js';
import { combine, composeLineage, readStored } from './compose.js';

/** `later` is given when it says more about the model's rows than a lower bound does. */
interface Definition {
  readonly first: Render | undefined;
  readonly later: Render | undefined;
  readonly definition: string;
}

/** Takes models parents first. */
export class ColumnTracer {
  readonly #views = new Map<string, ColumnLineage>();

  constructor(private readonly shop: Workshop) {}

  async trace(
    model: Model,
    around: Lineage,
    given: Definition,
  ): Promise<ColumnLineage | undefined> {
    const { type, build, name } = model;
    if (type === 'seed' || build.kind === 'ephemeral' || build.kind === 'unsupported')
      return undefined;
    const first = given.first ?? (await renderFirst(this.shop, model));
    const isWhole =
      first &&
      !isPartial(first) &&
      !first.shiftsWith &&
      haveSameText(first.words, (given.later ?? first).words);
    const query = isWhole ? await traceWords(this.shop, first.words) : undefined;
    const { models } = nodesOf(this.shop.manifest);
    const views = hashViews(around.views, (view) => models.get(view)?.fingerprint);
    const traced = query
      ? composeLineage(query, (table) => this.#views.get(table), {
          decidesRows: findRowDeciders(model),
          settings: rowSettings(
            build.kind === 'incremental' ? { ...build, watermark: undefined } : build,
            model,
          ),
        })
      : readingEverything([given.definition, views], around.inputs);
    const lineage = { ...traced, views };
    if (build.kind === 'view') this.#views.set(`model:${name}`, lineage);
    return lineage;
  }
}

const readingEverything = (definition: unknown, inputs: readonly InputName[]) => ({
  rows: combine(
    definition,
    inputs.map((input) => readStored(input, STAR)),
  ),
  columns: {},
});

/** A write finds stored rows by its key, time or version, and a snapshot compares any column. */
function findRowDeciders(model: Model): (name: string) => boolean {
  const { build, eventTime } = model;
  if (build.kind !== 'incremental') return () => build.kind === 'snapshot';
  const { strategy, watermark, slicing } = build;
  const version = strategy.name === 'merge' ? strategy.versionColumn : undefined;
  const texts = [...findDeclaredKey(model), version, watermark?.column, slicing && eventTime];
  const names = splitWords(texts.join(' ')).map(({ text }) => foldName(text).toUpperCase());
  return (name) => names.includes(name.toUpperCase());
}
