import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, vi } from 'vitest';
import { runProgram } from '../../../src/cli/program.js';
import type { StandIn } from '../../stand-in/index.js';
import { projectFolder } from '../../support/folders.js';
import { KEYS } from './account.js';

const NOW = '2026-05-04T06:00Z';

export const LANDINGS = `
  create schema if not exists raw;
  create or replace table raw.landings (id int, boat varchar, kilos int, landed_at timestamp_ntz, loaded_at timestamp_ntz);
  insert into raw.landings values
    (1, 'Tern', 10, '2026-05-01 08:00', '2026-05-01 09:00'),
    (2, 'Skua', 20, '2026-05-02 08:00', '2026-05-02 09:00')`;
export const LATE_LANDING =
  "insert into raw.landings values (3, 'Tern', 30, '2026-05-03 08:00', '2026-05-04 05:00')";
export const FROM_LANDINGS = "from {{ source('raw', 'landings') }}";

const SOURCES = `
sources:
  - name: raw
    tables:
      - name: landings
        loaded_at_field: loaded_at
        config: { event_time: landed_at }
`;

/** A project whose environment `sea` is the stand-in, with its models in `schema`. */
export function projectAt(standIn: StandIn, schema: string, files: Record<string, string>) {
  const directory = projectFolder({
    'key.p8': KEYS.privateKey,
    'models/sources.yml': SOURCES,
    'tidemark.yml': `
name: harbour
query_tag: tides
pipelines:
  daily: { select: '*', when: 'snowflake://{database}/raw/landings' }
environments:
  sea:
    snowflake:
      account: harbour-eu
      user: TIDEMARK
      role: TRANSFORMER
      warehouse: SMALL_WH
      database: ANALYTICS
      schema: ${schema}
      access_url: ${standIn.url}
      private_key_path: key.p8
`,
    ...files,
  });

  /** Runs a command in this process. Later flags override the usual ones. */
  async function tidemark(...words: string[]) {
    const written = { stdout: '', stderr: '' };
    const spies = (['stdout', 'stderr'] as const).map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => {
        written[name] += String(text);
        return true;
      }),
    );
    standIn.statements.length = 0;
    try {
      const code = await runProgram([
        '--project',
        directory,
        '--env',
        'sea',
        '--now',
        NOW,
        ...words,
      ]);
      return { code, ...written, json: () => JSON.parse(written.stdout) };
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  }

  return {
    tidemark,
    /** Runs a command that must succeed, and gives the statements that it sent, set-up aside. */
    async sent(...words: string[]) {
      const { code, stdout, stderr } = await tidemark(...words);
      expect(code, stdout + stderr).toBe(0);
      return standIn.statements.filter(({ setUp }) => !setUp);
    },
    write(file: string, text: string) {
      mkdirSync(dirname(join(directory, file)), { recursive: true });
      writeFileSync(join(directory, file), text);
    },
    facts: (name: string) => standIn.tables.get(`"ANALYTICS"."${schema.toUpperCase()}"."${name}"`),
  };
}
