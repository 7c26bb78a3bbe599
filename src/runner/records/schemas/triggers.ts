import * as z from 'zod/mini';
import {
  flag,
  maybeFlag,
  maybeNumber,
  maybeText,
  number,
  schemaOf,
  text,
  texts,
} from '../../../base/schema.js';
import { changeLog, seen, seenFields } from '../../../time/schemas.js';
import type { AssetState, PipelineState } from '../../../triggers/conditions.js';

export const assetState = schemaOf<AssetState>()(() =>
  z.object({
    ...seenFields,
    asset: text,
    updatedAtMs: number,
    recentLoads: texts,
    changes: changeLog,
  }),
);

export const knownLoad = schemaOf<true>()(() => z.literal(true));

export const pipelineState = schemaOf<PipelineState>()(() => {
  const updates = z.record(text, seen);
  return z.object({
    nonce: text,
    runCount: number,
    paused: flag,
    used: updates,
    tried: updates,
    claim: z.optional(z.object({ runId: text, input: maybeText, updates })),
    createdAtMs: number,
    lastStartMs: maybeNumber,
    lastSuccessMs: maybeNumber,
    lastRun: z.optional(z.object({ id: text, status: text })),
    owed: maybeFlag,
    failedTries: z.optional(
      z.object({
        count: number,
        next: z.optional(z.object({ runId: text, updates, dueMs: number })),
      }),
    ),
  });
});
