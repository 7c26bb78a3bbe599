import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { putArtifact } from '../../src/adapters/aws/s3.js';

test("an artifact is kept under its run's id, and as the latest", async () => {
  const stored: string[] = [];
  const server = createServer(async (request, response) => {
    stored.push(`${request.method} ${request.url.split('?')[0]} ${await text(request)}`);
    response.end();
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  vi.stubEnv('AWS_ENDPOINT_URL_S3', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('AWS_REGION', 'eu-north-1');
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  await putArtifact({ bucket: 'quay', prefix: 'prod/' }, 'run_results.json', { n: 1 }, 'run-1');
  expect(stored).toEqual([
    'PUT /quay/prod/runs/run-1/run_results.json {"n":1}',
    'PUT /quay/prod/run_results.json {"n":1}',
  ]);
});
