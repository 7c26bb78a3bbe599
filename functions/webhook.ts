import { gunzipSync } from 'node:zlib';
import middy from '@middy/core';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { explain } from '../src/base/errors.js';
import type { Settings } from '../src/manifest/settings.js';
import { assetUpdatedEvent, findFailedLoads } from '../src/runner/triggers/events/index.js';
import {
  isAuthentic,
  proofIn,
  type SignedRequest,
} from '../src/runner/triggers/events/signatures.js';
import {
  isWebhookRule,
  type WebhookRule,
  webhookUpdates,
} from '../src/runner/triggers/events/webhooks.js';
import type { Ports } from '../src/runner/ports/ports.js';

export interface WebhookPorts extends Pick<Ports, 'bus' | 'clock' | 'log'> {
  readonly manifest: Pick<Settings, 'ingestion' | 'pipelines'>;
  readonly readSecret: (id: string) => Promise<string>;
}

type Request = Pick<
  APIGatewayProxyEventV2,
  'rawPath' | 'headers' | 'queryStringParameters' | 'body' | 'isBase64Encoded'
>;

/** A rotated secret takes effect within this time, and a flood of requests reads it only once. */
const SECRET_KEPT_MS = 60_000;
const UNZIPPED_BYTES_MAX = 16 * 1024 * 1024;

const reply = (statusCode: number, message: string): APIGatewayProxyStructuredResultV2 => ({
  statusCode,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ message }),
});

/** Turns `POST /KIND` into `Asset Updated` events. A secret speaks only for the rules that name it. */
export function createHandler(ports: WebhookPorts) {
  const secretOf = keptSecrets(ports);
  return middy<Request>().handler(async (event) => {
    const { ingestion, pipelines } = ports.manifest;
    const rules = ingestion
      .filter(isWebhookRule)
      .filter(({ kind }) => kind === event.rawPath.split('/')[1]);
    const kind = rules[0]?.kind;
    if (kind === undefined) return reply(404, 'no ingestion rule has this path');
    const request: SignedRequest = {
      headers: event.headers,
      query: event.queryStringParameters ?? {},
      body: Buffer.from(event.body ?? '', event.isBase64Encoded ? 'base64' : 'utf8'),
    };
    if (proofIn(kind, request) === undefined)
      return reply(401, 'the signature or token is missing');
    const secrets = await Promise.all(rules.map(({ secret }) => secretOf(secret)));
    const proven: WebhookRule[] = rules.filter((_rule, index) =>
      isAuthentic(kind, request, secrets[index] ?? ''),
    );
    if (proven.length === 0) {
      // The sender tries again after a 5xx, and the secret that it holds may be the unread one.
      if (secrets.includes(undefined)) return reply(503, 'a secret cannot be read');
      ports.log({
        event: 'notice',
        level: 'warn',
        text: `refused a ${kind} request: wrong secret`,
      });
      return reply(401, 'the signature or token is wrong');
    }
    const body = jsonIn(request);
    if (body === undefined) return reply(400, 'the body is not JSON, or is over 16 MiB unzipped');
    const updates = proven.flatMap((rule) => webhookUpdates(rule, body, pipelines));
    const failures = findFailedLoads({ ingestion: proven, pipelines }, body).map((load) => ({
      ...load,
      status: 'failed',
    }));
    await ports.bus.publish(
      [...updates, ...failures].map((update) =>
        assetUpdatedEvent({ ...update, source: `tidemark.${kind}` }),
      ),
    );
    return reply(200, `assets updated: ${updates.length}`);
  });
}

function jsonIn({ headers, body }: SignedRequest): unknown {
  try {
    const isZipped = headers['content-encoding'] === 'gzip';
    return JSON.parse(
      (isZipped ? gunzipSync(body, { maxOutputLength: UNZIPPED_BYTES_MAX }) : body).toString(),
    );
  } catch {
    return undefined;
  }
}

function keptSecrets({ readSecret, clock, log }: WebhookPorts) {
  const kept = new Map<string, { value: Promise<string | undefined>; untilMs: number }>();
  return (id: string): Promise<string | undefined> => {
    const known = kept.get(id);
    if (known && clock.nowMs() < known.untilMs) return known.value;
    const value = readSecret(id).then(
      (text) => text.trim(),
      (error: unknown) => {
        kept.delete(id);
        log({ event: 'notice', level: 'error', text: explain(error) });
        return undefined;
      },
    );
    kept.set(id, { value, untilMs: clock.nowMs() + SECRET_KEPT_MS });
    return value;
  };
}
