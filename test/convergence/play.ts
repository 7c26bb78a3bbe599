import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openEmbeddedWarehouse } from '../../src/adapters/duckdb/index.js';
import { localHome } from '../../src/local/home.js';
import { compileProject } from '../../src/project/compile.js';
import { readSettings } from '../../src/project/settings/index.js';
import { systemClock } from '../../src/runner/ports/clock.js';
import { writeFiles } from '../support/folders.js';
import { withFault } from './faults.js';
import { memoryStore } from './memory-store.js';
import { failureOf, Oracle, type Violation } from './oracle.js';
import { isDimension } from './past.js';
import { isStored, type Project, projectFiles, SEED } from './project.js';
import { COLUMNS, isTime, type Tables } from './rows.js';
import { type Command, describeStory, type Story } from './story.js';

export interface Result {
  /** Of the first command that has any. The story ends there. */
  readonly violations: readonly Violation[];
  readonly stepCount: number;
  readonly runCount: number;
}

/** Reads every stored relation in one statement. */
async function readTables({ models, sources, hasSeed }: Project, execute): Promise<Tables> {
  const names = [
    ...sources,
    ...(hasSeed ? [SEED] : []),
    ...models.filter(isStored).map(({ name }) => name),
  ];
  const selects = names.map((name, at) => {
    const columns = COLUMNS.map((column) => {
      if (isDimension(name)) return column === 'shop' || column === 'rate' ? column : '0';
      return isTime(column) ? `date_part(epoch_millisecond, ${column})` : column;
    });
    return `select ${at}, ${columns.join(', ')} from ${sources.includes(name) ? 'raw.' : ''}${name}`;
  });
  const tables = Object.fromEntries(names.map((name) => [name, []]));
  for (const [at, ...values] of (await execute(selects.join(' union all '))).rows) {
    const row = COLUMNS.map((column, place) => [
      column,
      values[place] === null ? null : Number(values[place]),
    ]);
    tables[names[at]].push(Object.fromEntries(row));
  }
  return tables;
}

/** Plays a story on the real handlers, state machine and DuckDB, and has the oracle judge each command. */
export async function play(story: Story): Promise<Result> {
  const directory = mkdtempSync(join(tmpdir(), 'tidemark-convergence-'));
  let nowMs = 0;
  const clock = { ...systemClock(), nowMs: () => nowMs, sleep: async () => undefined };
  const warehouse = await openEmbeddedWarehouse({
    directory: ':memory:',
    database: 'DEV',
    schema: 'PUBLIC',
    nowMs: clock.nowMs,
  });
  const session = await warehouse.connect();
  const execute = (sql: string) => session.execute(sql);
  const store = memoryStore();
  const oracle = new Oracle(story);
  let manifest;

  async function start({ input, fault }: Command) {
    const faulty = fault && withFault(fault, { store, warehouse }, execute);
    const ports = { store: faulty?.store ?? store, warehouse: faulty?.warehouse ?? warehouse };
    try {
      manifest ??= (
        await compileProject({ directory, settings: readSettings(directory).settings, nowMs })
      ).manifest;
      const runs = await localHome({ ...ports, manifest, clock, log: () => undefined }).start(
        input,
      );
      return runs.at(-1) ?? new Error('no run finished');
    } catch (error) {
      return error as Error;
    } finally {
      await faulty?.finish();
    }
  }

  const result = { violations: [], stepCount: 0, runCount: 0 };
  try {
    writeFiles(directory, projectFiles(story.project));
    for (const step of story.steps) {
      result.stepCount++;
      if ('edited' in step) oracle.noteEdit(step.edited);
      if ('restored' in step) oracle.noteRestore(step.restored);
      if ('sql' in step) await execute(step.sql);
      else if ('emptiesState' in step) store.empty();
      else if ('file' in step) {
        writeFiles(directory, { [step.file]: step.text });
        manifest = undefined;
      } else {
        const isFirst = result.runCount++ === 0;
        const before = isFirst ? undefined : await readTables(story.project, execute);
        nowMs = step.nowMs;
        const run = await start(step);
        const isUnbuilt = isFirst && (run instanceof Error || run.status !== 'succeeded');
        result.violations = isUnbuilt
          ? [failureOf(run)]
          : oracle.judge(step, before, await readTables(story.project, execute), run);
        if (result.violations.length > 0) break;
      }
    }
    return result;
  } finally {
    await warehouse.close();
    rmSync(directory, { recursive: true });
  }
}

export function describeFailure(story: Story, { violations, stepCount }: Result): string {
  const found = violations.flatMap(({ kind, model, lines }) => [
    model ? `FAILED ${kind}: ${model} (${COLUMNS.join('|')})` : `FAILED ${kind}`,
    ...lines.map((line) => `  ${line}`),
  ]);
  return [
    `=== SEED=${story.seed} npm run converge`,
    describeStory(story, stepCount),
    ...found,
    '',
  ].join('\n');
}
