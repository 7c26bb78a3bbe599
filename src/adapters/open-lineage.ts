import { messageOf } from '../base/errors.js';
import type { Data } from '../manifest/code.js';

const TIMEOUT_MS = 20_000;
const AT_ONCE = 8;

/** Posts a run's events: its start, then each model's pair in order, then its end. */
export async function postLineage(
  url: string,
  apiKey: string | undefined,
  events: readonly Data[],
): Promise<void> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const headers = {
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const post = async (some: readonly Data[]) => {
    for (const event of some) {
      const request = {
        method: 'POST',
        headers,
        body: JSON.stringify(event),
        signal,
        redirect: 'error',
      } as const;
      const response = await fetch(url, request).catch((cause: unknown) => {
        throw new Error(`the OpenLineage address did not answer: ${messageOf(cause)}`, { cause });
      });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`the OpenLineage address answered ${response.status}`);
    }
  };
  const ofModels = events.slice(1, -1);
  await post(events.slice(0, 1));
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      while (ofModels.length > 0) await post(ofModels.splice(0, 2));
    }),
  );
  await post(events.slice(-1));
}
