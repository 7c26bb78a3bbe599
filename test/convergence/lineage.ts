import { isStored, type Model, type Project } from './project.js';
import { dayOf, type Row, type Tables } from './rows.js';

/** Who reads whom in a project, and what each model's rebuild holds, worked out without Tidemark. */
export class Lineage {
  readonly edits = new Map<Model, number>();

  constructor(private readonly project: Project) {}

  /** Every model that `model` reads, however far up. */
  above(model: Model): Model[] {
    const parent = this.find(model.input);
    return parent ? [parent, ...this.above(parent)] : [];
  }

  /** The model, and the views between it and what is stored. */
  inlined(model: Model): Model[] {
    const parent = this.find(model.input);
    return parent && !isStored(parent) ? [model, ...this.inlined(parent)] : [model];
  }

  /** The stored relations that it reads, directly or through views. */
  bases(model: Model): string[] {
    const inlined = this.inlined(model);
    return [inlined.at(-1).input, ...inlined.flatMap(({ other }) => other ?? [])];
  }

  inputOf({ input }: Model, tables: Tables): readonly Row[] {
    return tables[input] ?? this.rebuild(this.find(input), tables, Infinity);
  }

  /** Over its parents as they stand, so that a fault is blamed on the model that has it. */
  rebuild(model: Model, tables: Tables, nowMs: number): Row[] {
    const edits = this.edits.get(model) ?? 0;
    return model.query
      .rows(this.inputOf(model, tables), tables[model.other] ?? [])
      .filter(({ ts }) => !model.write.isClosedDays || ts < dayOf(nowMs))
      .map((row) => ({ ...row, amount: row.amount + edits }));
  }

  private find(name: string): Model | undefined {
    return this.project.models.find((model) => model.name === name);
  }
}
