import { resolve } from 'node:path';
import type { BuildFailure, Plugin } from 'esbuild';
import type { Bundle } from '../../manifest/code.js';
import { InputError } from '../../base/errors.js';

/** Both helpers only give types, so a project need not install Tidemark, and no bundle holds it. */
const ownPackage: Plugin = {
  name: 'tidemark',
  setup(bundler) {
    bundler.onResolve({ filter: /^tidemark$/ }, ({ path }) => ({ path, namespace: 'tidemark' }));
    bundler.onLoad({ filter: /./, namespace: 'tidemark' }, () => ({
      contents: 'export const defineModel = (model) => model, defineMacro = (macro) => macro;',
    }));
  },
};

const isBuildFailure = (error: unknown): error is BuildFailure =>
  error instanceof Error && 'errors' in error;

/** One CommonJS script with all that `entry` imports, except Node's own modules. Types are not checked. */
export async function bundle(directory: string, file: string, entry: string): Promise<Bundle> {
  const { build } = await import('esbuild');
  try {
    const { outputFiles } = await build({
      stdin: { contents: entry, resolveDir: resolve(directory) },
      absWorkingDir: resolve(directory),
      bundle: true,
      write: false,
      platform: 'node',
      format: 'cjs',
      target: 'node20',
      // Comments and layout must not change a model's fingerprint.
      minifyWhitespace: true,
      legalComments: 'none',
      logLevel: 'silent',
      plugins: [ownPackage],
    });
    return { file, code: outputFiles.map(({ text }) => text).join('\n') };
  } catch (cause) {
    const first = isBuildFailure(cause) ? cause.errors[0] : undefined;
    if (!first) throw cause;
    const at = first.location && first.location.file !== '<stdin>' ? first.location : { file };
    throw new InputError(first.text, {
      hint: 'fix the TypeScript, and install any package that it imports',
      at,
      cause,
    });
  }
}
