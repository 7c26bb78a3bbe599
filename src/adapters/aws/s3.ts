import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { once } from '../../base/once.js';
import { clientSettings } from './client.js';

const client = once(() => new S3Client({ ...clientSettings(), followRegionRedirects: true }));

/** The latest of each artifact lies in the folder itself, so a copy of that can be a `--state`. */
export async function putArtifact(
  { bucket, prefix }: { bucket: string; prefix: string },
  name: string,
  document: unknown,
  runId?: string,
): Promise<void> {
  const file = { Bucket: bucket, Body: JSON.stringify(document), ContentType: 'application/json' };
  for (const key of runId === undefined ? [name] : [`runs/${runId}/${name}`, name])
    await client().send(new PutObjectCommand({ ...file, Key: prefix + key }));
}
