import { InputError, messageOf } from '../../base/errors.js';
import { ColumnProfile, isNumeric, typeOf } from './column-profile.js';
import type { ScannedFile } from './csv-file.js';
import { columnName } from './table-reader.js';
import { textPieces } from './text-stream.js';

/** A line's members, each as the JSON text of its value. */
type Members = Map<string, string | null>;

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g;

/** Keeps each value as written, because JSON.parse would round a long number. */
function membersOf(text: string, file: string, line: number): Members {
  const refuse = (message: string): never => {
    throw new InputError(message, {
      hint: 'write one JSON object on each line',
      at: { file, line },
    });
  };
  try {
    JSON.parse(text);
  } catch (error) {
    refuse(`this is not JSON: ${messageOf(error)}`);
  }
  if (!text.startsWith('{')) refuse(`this is not a JSON object: ${text.slice(0, 40)}`);
  const members: Members = new Map();
  let [depth, valueAt, key] = [0, 0, ''];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && valueAt > 0 && (token === ',' || token === '}')) {
      const value = text.slice(valueAt, index).trim();
      if (key === '' || members.has(key)) refuse(`the key "${key}" is empty, or repeats another`);
      members.set(key, value === 'null' ? null : value);
      valueAt = 0;
    } else if (depth === 1 && token === ':') valueAt = index + 1;
    else if (depth === 1 && valueAt === 0) key = columnName(JSON.parse(token) as string);
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
  }
  return members;
}

async function* memberBatches(file: string): AsyncGenerator<Members[]> {
  let [rest, line] = ['', 0];
  const read = (lines: string[]): Members[] =>
    lines.flatMap((text) => {
      line++;
      return text.trim() === '' ? [] : [membersOf(text.trim(), file, line)];
    });
  for await (const piece of textPieces(file)) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    yield read(lines);
  }
  yield read([rest]);
}

const kindOf = (json: string): string =>
  json.startsWith('"')
    ? 'string'
    : /^[[{]/.test(json)
      ? 'nested'
      : /^[tf]/.test(json)
        ? 'boolean'
        : 'number';

const unquoted = (json: string): string =>
  json.startsWith('"') ? (JSON.parse(json) as string) : json;

/** `declared` gives the type of a column that the table already has. */
export async function scanJsonLines(
  file: string,
  declared: (name: string) => string | undefined,
): Promise<ScannedFile> {
  const found = new Map<string, { kinds: Set<string>; profile: ColumnProfile }>();
  for await (const batch of memberBatches(file)) {
    for (const [name, json] of batch.flatMap((members) => [...members])) {
      const column = found.get(name) ?? { kinds: new Set(), profile: new ColumnProfile() };
      found.set(name, column);
      if (json === null) continue;
      column.kinds.add(kindOf(json));
      const { profile } = column;
      // A string may be a date, but is never a number or a boolean.
      if (json.startsWith('"'))
        profile.readings = profile.readings.filter(({ style }) => style.endsWith('first'));
      else profile.readings = profile.readings.filter(({ style }) => style !== 'comma');
      profile.observe(unquoted(json).replace(/^(-?\d+)(e)/i, '$1.0$2'), 0);
    }
  }
  const columns = [...found].map(([name, { kinds, profile }]) => {
    const [reading] = profile.isEmpty ? [] : profile.readings;
    const mixed = kinds.size > 1 || kinds.has('nested');
    if (mixed || /^(VARIANT|OBJECT|ARRAY)/.test(declared(name) ?? '')) {
      return { name, type: 'VARIANT', read: (json: string) => json };
    }
    if (!reading || declared(name)?.startsWith('VARCHAR'))
      return { name, type: 'VARCHAR', read: unquoted };
    if (profile.doubt && profile.readings.length > 1) {
      throw new InputError(
        `"${profile.doubt.text}" in ${name} is ambiguous: the day or the month may come first`,
        {
          hint: 'write dates as YYYY-MM-DD',
          at: { file },
        },
      );
    }
    const read = (json: string): string =>
      isNumeric(reading) ? json : (reading.read(unquoted(json)) ?? json);
    return { name, type: typeOf(reading), read };
  });
  return {
    columns: columns.map(({ name, type }) => ({
      name,
      type,
      empty: found.get(name)?.kinds.size === 0,
    })),
    async *batches() {
      for await (const batch of memberBatches(file)) {
        yield batch.map((members) =>
          columns.map(({ name, read }) => {
            const json = members.get(name) ?? null;
            return json === null ? null : read(json);
          }),
        );
      }
    },
  };
}
