// A program, since a construct cannot wait for a promise. Usage: DIRECTORY ENVIRONMENT RESULT_FILE
import { writeFileSync } from 'node:fs';
import { InputError } from '../src/base/errors.js';
import { compileProject } from '../src/project/compile.js';
import { readSettings } from '../src/project/settings/index.js';
import type { CompileResult } from './project-code.js';

async function compile(directory: string, environment: string): Promise<CompileResult> {
  try {
    const { settings, warnings } = readSettings(directory, environment);
    const compiled = await compileProject({ directory, settings, nowMs: Date.now() });
    return { manifest: compiled.manifest, warnings: [...warnings, ...compiled.warnings] };
  } catch (error) {
    if (error instanceof InputError) return { message: error.message, hint: error.hint };
    throw error;
  }
}

const [directory = '.', environment = '', resultFile = ''] = process.argv.slice(2);
writeFileSync(resultFile, JSON.stringify(await compile(directory, environment)));
