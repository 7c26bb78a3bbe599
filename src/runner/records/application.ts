import * as z from 'zod/mini';
import { InputError } from '../../base/errors.js';
import { matchesSchema, schemaOf, text, texts } from '../../base/schema.js';
import type { Manifest } from '../../manifest/manifest.js';

/** What `plan --apply` has printed, and a run does beside its usual work. */
export interface Application {
  /** Of the models that it was planned for. */
  readonly version: string;
  readonly rebuild: readonly string[];
  readonly fill: readonly { readonly model: string; readonly columns: readonly string[] }[];
}

export const application = schemaOf<Application>()(() =>
  z.object({
    version: text,
    rebuild: texts,
    fill: z.array(z.object({ model: text, columns: texts })),
  }),
);

export const isApplication = (value: unknown): value is Application =>
  matchesSchema(application, value);

/** A rebuild by the old SQL would destroy history and change nothing. */
export function checkApplication({ version, environment }: Manifest, applied: Application): void {
  if (applied.version === version) return;
  throw new InputError(`the plan is for other models than "${environment.name}" runs`, {
    hint: 'deploy them first, and then run tidemark plan --apply again',
  });
}
