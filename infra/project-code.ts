import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { InputError } from '../src/base/errors.js';
import type { Manifest } from '../src/manifest/manifest.js';

export type CompileResult =
  | { readonly manifest: Manifest; readonly warnings: readonly string[] }
  | { readonly message: string; readonly hint: string };

/** As built, this module is in `dist/lib/`. */
const built = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** Compiles the project, and puts its manifest beside a copy of the bundled handlers. */
export function projectCode(
  scope: Construct,
  { project, environment }: { readonly project: string; readonly environment: string },
): { code: Code; manifest: Manifest; warnings: readonly string[] } {
  const folder = resolve(Stage.of(scope)?.outdir ?? 'cdk.out', `tidemark.${scope.node.addr}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const file = join(folder, 'manifest.json');
  execFileSync(
    process.execPath,
    [built('compile-manifest.js'), resolve(project), environment, file],
    {
      stdio: ['ignore', 2, 2],
    },
  );
  const result = JSON.parse(readFileSync(file, 'utf8')) as CompileResult;
  if ('hint' in result) throw new InputError(result.message, { hint: result.hint });
  writeFileSync(file, JSON.stringify(withoutLaptopPaths(result.manifest)));
  copySeeds(result.manifest, join(folder, 'seeds'));
  cpSync(built('../handlers'), folder, { recursive: true });
  return { ...result, code: Code.fromAsset(folder) };
}

/** Lambda takes 250 MB of code, and the handlers need some of it. */
const SEED_BYTES_MAX = 220_000_000;

/** The rows of large seeds stand beside the manifest, and only the worker that builds one reads them. */
function copySeeds({ models, seedFolder = '' }: Manifest, folder: string): void {
  const seeds = models.flatMap(({ code: { body } }) =>
    body.style === 'literal' ? (body.rows ?? []) : [],
  );
  const bytes = seeds.reduce((sum, { pieceEnds }) => sum + (pieceEnds.at(-1) ?? 0), 0);
  if (bytes > SEED_BYTES_MAX) {
    throw new InputError(
      `the seeds' rows take ${bytes} bytes, and the limit of a deployment is ${SEED_BYTES_MAX}`,
      {
        hint: 'make the largest a source, and fill it with tidemark load',
      },
    );
  }
  for (const { file } of seeds) cpSync(join(seedFolder, file), join(folder, file));
}

/** Two people who deploy one commit must get one asset. */
function withoutLaptopPaths(manifest: Manifest): Manifest {
  const { environment } = manifest;
  const snowflake = environment.snowflake && {
    ...environment.snowflake,
    privateKeyPath: undefined,
  };
  return { ...manifest, seedFolder: undefined, environment: { ...environment, snowflake } };
}
