import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { WebhookRule } from './webhooks.js';

export interface SignedRequest {
  /** With lower-case names. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly query: Readonly<Record<string, string | undefined>>;
  /** The exact bytes that were sent. */
  readonly body: Buffer;
}

/** Digests have one length, so neither the text nor its length shows in the time taken. */
function isSame(given: string, expected: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** What the request offers as proof. Without any, no secret need be read. */
export function proofIn(
  kind: WebhookRule['kind'],
  { headers, query }: SignedRequest,
): string | undefined {
  if (kind === 'fivetran') return headers['x-fivetran-signature-256']?.toLowerCase();
  const bearer = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  // Airbyte can be given only an address.
  return kind === 'airbyte' ? (bearer ?? query.token) : bearer;
}

export function isAuthentic(
  kind: WebhookRule['kind'],
  request: SignedRequest,
  secret: string,
): boolean {
  const proof = proofIn(kind, request);
  if (proof === undefined || secret === '') return false;
  return isSame(
    proof,
    kind === 'fivetran' ? createHmac('sha256', secret).update(request.body).digest('hex') : secret,
  );
}
