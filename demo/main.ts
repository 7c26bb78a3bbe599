// `npm start`: plays a few loads through the sample project, and checks what they built.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { givesAnswers } from './answers.js';
import { equalsFullRebuild } from './checks.js';
import { ROOT } from './cli.js';
import { CORRECTED_AT, playCorrections } from './corrections.js';
import { findRealData, loadRealData, makeSmallData } from './data.js';
import { LAST_DAY, playLoads } from './story.js';

/** The demo starts from nothing, but deletes only what it made itself. */
function clearLocalEnvironment(): void {
  const folder = join(ROOT, '.tidemark', 'environments', 'local');
  const marker = join(folder, 'made-by-demo');
  if (existsSync(marker)) rmSync(folder, { recursive: true });
  else if (existsSync(folder)) {
    const kept = `${folder}-before-demo-${Date.now()}`;
    renameSync(folder, kept);
    console.log(`Your local environment was moved to ${kept}`);
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(marker, '');
}

function readArguments(): Map<string, string[]> | undefined {
  const { data } = parseArgs({ options: { data: { type: 'string' } } }).values;
  return data === undefined ? undefined : findRealData(data);
}

let exitCodeOnError = 2;
try {
  const files = readArguments();
  exitCodeOnError = 1;
  clearLocalEnvironment();
  console.log(files ? 'Reading the TPC-H files.' : 'Making a small TPC-H-shaped data set.');
  if (files) loadRealData(files);
  else makeSmallData();
  playLoads();
  const checks = [equalsFullRebuild(LAST_DAY), givesAnswers()];
  playCorrections();
  checks.push(equalsFullRebuild(CORRECTED_AT));
  process.exitCode = checks.every(Boolean) ? 0 : 1;
  console.log(
    `\nLook around: npx tidemark status --now '${LAST_DAY}', or the same with report or why marts.`,
  );
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = exitCodeOnError;
}
