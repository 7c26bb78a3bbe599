import type { Lineage } from './lineage.js';
import { isStored, type Model, SEED } from './project.js';
import {
  dayOf,
  KEY_MOVE,
  maxOf,
  type Row,
  subtractRows,
  type Tables,
  withoutIdsOf,
} from './rows.js';
import type { Story } from './story.js';

/** What has happened to one stored model, as far as it decides what may be demanded of it. */
export interface Past {
  /** Something happened that `keep` may leave alone, or that may raise a doubt. */
  isDisturbed: boolean;
  /** Its SQL, or that of a view above it, was edited since it was built. */
  isEdited: boolean;
  isAccepted: boolean;
  isRestored: boolean;
  /** Its rebuild was empty, so the removal guard may hold rows until a person lets them go. */
  isGuarded: boolean;
  /** A person asked for a change that may not have reached it yet. */
  isAsked: boolean;
  /** The latest event time of a row that its inputs lost. */
  horizonMs: number;
  /** Rows of its inputs that it has seen, and that their source has deleted since. */
  forgotten: Record<string, Row[]>;
}

export const isDimension = (name: string) => name === 'shops' || name === SEED;
const hasIdentity = (rows: readonly Row[]) =>
  new Set([null, ...rows.map(({ id }) => id)]).size > rows.length;

/** Watches the tables between commands. It never hears from Tidemark. */
export class Witness {
  private readonly pasts = new Map<Model, Past>();
  private readonly deletedIds = new Set<number | null>();
  private last?: { tables: Tables; rebuilds: Map<Model, Row[]> };

  constructor(
    private readonly story: Story,
    private readonly lineage: Lineage,
  ) {
    for (const model of story.project.models.filter(isStored)) {
      const flags = {
        isDisturbed: false,
        isEdited: false,
        isAccepted: false,
        isRestored: false,
        isGuarded: false,
        isAsked: false,
      };
      this.pasts.set(model, { ...flags, horizonMs: -Infinity, forgotten: {} });
    }
  }

  of(model: Model): Past {
    return this.pasts.get(model);
  }

  /** The pasts of `model` and of all that is stored below it. */
  from(model: Model): [Model, Past][] {
    return [...this.pasts].filter(
      ([each]) => each === model || this.lineage.above(each).includes(model),
    );
  }

  /** Doubts are inherited, so a disturbed parent counts. */
  isCalm(model: Model): boolean {
    return [model, ...this.lineage.above(model)].every(
      (each) => !this.pasts.get(each)?.isDisturbed,
    );
  }

  observe(tables: Tables, nowMs: number): void {
    const rebuilds = new Map(
      [...this.pasts.keys()].map((model) => [model, this.lineage.rebuild(model, tables, nowMs)]),
    );
    const { last } = this;
    this.last = { tables, rebuilds };
    if (!last) return;
    for (const source of this.story.project.sources.filter((name) => !isDimension(name))) {
      for (const { id } of withoutIdsOf(last.tables[source], tables[source])) {
        const hasMoved = tables[source].some((row) => id !== null && row.id === id + KEY_MOVE);
        if (!hasMoved) this.deletedIds.add(id);
      }
    }
    for (const [model, past] of this.pasts) {
      for (const base of this.lineage.bases(model))
        this.noteInput(past, base, last.tables[base], tables[base]);
      const lose = model.write.kind === 'append' ? subtractRows : withoutIdsOf;
      const lost = lose(last.rebuilds.get(model), rebuilds.get(model));
      if (lost.length > 0) past.isDisturbed = true;
      // Only its own query adds an append's new rows, so a repair above it would leave it empty.
      const losesAll = lost.length > 0 && lost.length === last.rebuilds.get(model).length;
      past.isGuarded ||=
        rebuilds.get(model).length === 0 || (model.write.kind === 'append' && losesAll);
    }
  }

  private noteInput(past: Past, name: string, before: readonly Row[], after: readonly Row[]): void {
    const changed = subtractRows(before, after);
    if (changed.length === 0) return;
    // To a cursor, an update of the oldest row looks as pruning and a late row do.
    const isOldest = (row: Row) =>
      before.every((other) => dayOf(row.ts) <= dayOf(other.ts)) ||
      before.every((other) => row.loaded_at <= other.loaded_at);
    if (this.story.project.limits.includes('shadow_max_rows') && changed.some(isOldest))
      past.isDisturbed = true;
    if (isDimension(name)) {
      Object.assign(past, { isDisturbed: true, horizonMs: Infinity });
      return;
    }
    // Without a unique id, an update cannot be told from a delete.
    const gone = hasIdentity(before) && hasIdentity(after) ? withoutIdsOf(before, after) : changed;
    past.isDisturbed ||= gone.length > 0;
    past.horizonMs = Math.max(past.horizonMs, maxOf(gone, 'ts'));
    const deleted = withoutIdsOf(before, after).filter(({ id }) => this.deletedIds.has(id));
    past.forgotten[name] = [...(past.forgotten[name] ?? []), ...deleted];
  }
}
