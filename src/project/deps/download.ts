import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { extract } from 'tar';
import { InputError, messageOf } from '../../base/errors.js';
import { describeSpec, type PackageSpec } from './specs.js';

const TIMEOUT_MS = 5 * 60_000;
const UNPACKED_BYTES_MAX = 1024 ** 3;

/** Never with the address, which may hold a secret. */
export function failedFetch(
  spec: PackageSpec,
  why: string,
  hint = 'check its address, and the network',
) {
  const scrubbed = why.replace(/\w+:\/\/\S+/g, 'its address');
  return new InputError(`${describeSpec(spec)} could not be fetched: ${scrubbed}`, {
    hint,
    at: spec.at,
  });
}

export async function fetchFor(spec: PackageSpec, address: string): Promise<Response> {
  const response = await request(address).catch((error: unknown) => {
    throw failedFetch(spec, messageOf(error instanceof Error ? (error.cause ?? error) : error));
  });
  if (response.ok) return response;
  throw failedFetch(spec, `the server answered ${response.status}`);
}

/** `fetch` refuses an address with a password in it, which is how private tarballs are written. */
async function request(address: string): Promise<Response> {
  const url = new URL(address);
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString(
    'base64',
  );
  const headers = url.username ? { authorization: `Basic ${login}` } : undefined;
  url.username = url.password = '';
  return fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
}

/** Unpacks plain files and folders into `into`, and gives the folder that holds the project. */
export async function downloadTarball(
  spec: PackageSpec,
  address: string,
  into: string,
): Promise<string> {
  const { body } = await fetchFor(spec, address);
  mkdirSync(into, { recursive: true });
  let bytes = 0;
  const unpack = extract({
    cwd: into,
    strict: true,
    preserveOwner: false,
    filter: (_path, entry) =>
      'type' in entry &&
      ['File', 'Directory'].includes(entry.type) &&
      (bytes += entry.size) <= UNPACKED_BYTES_MAX,
  });
  await pipeline(body ? Readable.fromWeb(body) : Readable.from([]), unpack).catch(
    (error: unknown) => {
      throw failedFetch(spec, messageOf(error), 'it must be a .tar.gz of a dbt project');
    },
  );
  if (bytes > UNPACKED_BYTES_MAX)
    throw failedFetch(spec, 'it unpacks to over 1 GiB', 'leave its data out');
  const folders = [into, ...readdirSync(into).map((name) => join(into, name))];
  return folders.find((folder) => existsSync(join(folder, 'dbt_project.yml'))) ?? into;
}

/** Checks out one revision into `into`, and gives its commit. */
export async function checkOut(spec: PackageSpec & { kind: 'git' }, into: string): Promise<string> {
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', args, { cwd: into, timeout: TIMEOUT_MS })).stdout.trim();
  mkdirSync(into, { recursive: true });
  try {
    await git('init', '--quiet');
    await git('fetch', '--quiet', '--depth=1', '--', spec.url, spec.revision ?? 'HEAD');
    await git('checkout', '--quiet', 'FETCH_HEAD');
    return await git('rev-parse', 'HEAD');
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim().split('\n')[0];
    throw failedFetch(
      spec,
      said?.replaceAll(spec.url, 'its address') || 'git did not run',
      'check that git can clone it, and that its revision is a branch, a tag or a whole commit id',
    );
  } finally {
    rmSync(join(into, '.git'), { recursive: true, force: true });
  }
}
