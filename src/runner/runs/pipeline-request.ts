import type { Manifest } from '../../manifest/manifest.js';
import { pipelineNamed } from '../../triggers/pipelines.js';
import type { RunRequest } from '../records/run-request.js';

/** A pipeline's settings hold for each of its runs, whoever starts it. A person's own go over them. */
export function applyPipeline(manifest: Manifest, asked: RunRequest, nowMs: number): RunRequest {
  if (asked.pipeline === undefined) return asked;
  const { verify, testsOnly, fullRefresh, warehouse } = pipelineNamed(manifest, asked.pipeline);
  const request = { ...asked, warehouse: asked.warehouse ?? warehouse };
  if (testsOnly) return { ...request, kind: 'test', fullRefresh: false };
  if (!verify) return { ...request, fullRefresh: asked.fullRefresh || fullRefresh === true };
  const { lastMs } = verify;
  const range = lastMs === undefined ? undefined : { startMs: nowMs - lastMs, endMs: nowMs };
  return { ...request, kind: 'verify', fullRefresh: false, range };
}

/** The request's vars over its pipeline's. */
export const listRunVars = ({ pipelines }: Manifest, { pipeline, vars }: RunRequest) => ({
  ...pipelines.find(({ name }) => name === pipeline)?.vars,
  ...vars,
});
