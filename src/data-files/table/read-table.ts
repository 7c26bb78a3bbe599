import { InputError } from '../../base/errors.js';
import type { Column } from '../../sql-text/catalog.js';
import { ColumnProfile, type Found, readCell } from './column-profile.js';
import { type SettledColumn, settleColumns } from './settle-columns.js';
import { type Cell, type ReadSettings, type Source, spellSetting } from './source.js';

export type Row = (string | null)[];

export interface Table {
  readonly columns: readonly (Column & { readonly heading: string; readonly file: string })[];
  /** For each file that needs one, a line on what was skipped or converted. */
  readonly remarks: readonly string[];
  /** Reads the files again. Each value is spelt so that a cast to its column's type reads it. */
  batches(): AsyncGenerator<Row[]>;
}

/** What a table or a setting says of a column. With `takesCodes`, a code such as 00501 makes it text. */
export type Declared = (name: string) => (Column & { takesCodes?: boolean }) | undefined;

const CODE = /^(0\d+|\+\d{7,}|(?=.*\d)(?=.*[A-Z]|\d+-\d)[A-Z\d][A-Z\d -]*)$/;

/** The name under which unquoted SQL finds the column, if it can. */
export const columnName = (heading: string): string =>
  /^[a-z_][\w$]*$/i.test(heading) ? heading.toUpperCase() : heading;

/** Checks files from end to end, and settles their columns, types and spellings once for them all. */
export async function readTable(
  sources: readonly Source[],
  settings: ReadSettings,
  declared: Declared,
): Promise<Table> {
  const profiles = new Map<string, ColumnProfile>();
  const remarks = new Map(sources.map(({ file }) => [file, new Set<string>()]));
  const remark = (file: string, text: string) => void remarks.get(file)?.add(text);
  const { nulls, nullsByColumn = {} } = settings;
  const isNull = (text: string, { name }: ColumnProfile) =>
    nulls.includes(text) || nullsByColumn[name.toUpperCase()]?.includes(text);

  function addColumn(heading: string, own: readonly ColumnProfile[], file: string): ColumnProfile {
    // dbt calls a column without a name by its letter, and numbers a name that repeats.
    const letter = String.fromCharCode(65 + (own.length % 26)).repeat(1 + own.length / 26);
    const base =
      columnName(heading) || (settings.purpose === 'seed' ? letter : `COLUMN${own.length + 1}`);
    const keyOf = (name: string) => (declared(name)?.name ?? name).toUpperCase();
    let name = base;
    for (let count = 2; own.some((it) => keyOf(it.name) === keyOf(name)); count++)
      name = `${base}_${count}`;
    if (name !== base) remark(file, `called the repeated column ${base} ${name}`);
    const profile =
      profiles.get(keyOf(name)) ?? new ColumnProfile(name, heading, declared(name)?.type, settings);
    profiles.set(keyOf(name), profile);
    return profile;
  }

  const owners = new Map<ColumnProfile, string>();
  const coded = new Set<ColumnProfile>();
  const layouts = sources.map((source) => ({ source, own: [] as ColumnProfile[] }));
  for (const { source, own } of layouts) {
    const { file, headings } = source;
    let last: Found | undefined;
    for await (const rows of source.batches((text) => {
      remark(file, text);
    })) {
      for (const heading of headings.slice(own.length)) own.push(addColumn(heading, own, file));
      for (const { cells, line } of rows) {
        for (const [index, profile] of own.entries()) {
          const cell = cells[index] ?? '';
          const found = { text: (typeof cell === 'string' ? cell : cell.text).trim(), file, line };
          if (index === 0) last = found;
          if (found.text === '') continue;
          if (typeof cell === 'string' && isNull(found.text, profile)) continue;
          if (
            profile.family === 'number' &&
            CODE.test(found.text) &&
            !/^\d+E-?\d$/.test(found.text) &&
            declared(profile.name)?.takesCodes
          )
            coded.add(profile);
          else profile.observe(cell, found);
        }
      }
    }
    for (const profile of own) owners.set(profile, owners.get(profile) ?? file);
    if (last && /^((grand|sub) ?)?(totals?|sum):?$/i.test(last.text))
      remark(file, `kept the last row, "${last.text}", as data`);
  }

  const used = [...profiles.values()].filter((profile) => {
    const { heading, name, first, odd, declared: type } = profile;
    if (odd && type !== undefined && !coded.has(profile))
      throw describeMisfit(odd, name, type, settings);
    if (coded.has(profile)) profile.readings = [];
    if (heading === '' && first) remark(first.file, `called a column without a name ${name}`);
    // A spreadsheet's unused columns have neither a name nor a value.
    return heading !== '' || first;
  });
  const settled = settleColumns(
    used,
    sources.map(({ delimiter = ',' }) => delimiter),
    settings,
    remark,
  );
  return {
    columns: settled.map(({ profile, type }) => ({
      name: profile.name,
      type,
      heading: profile.heading,
      file: owners.get(profile) ?? '',
    })),
    remarks: [...remarks].flatMap(([file, all]) =>
      all.size > 0 ? `${file}: ${[...all].join('; ')}` : [],
    ),
    async *batches() {
      for (const { source, own } of layouts) {
        const places = settled.map((column) => ({ column, index: own.indexOf(column.profile) }));
        for await (const rows of source.batches(() => undefined)) {
          yield rows.map(({ cells }) =>
            places.map(({ column, index }) => {
              const cell = cells[index] ?? null;
              return cell === null ||
                (typeof cell === 'string' && isNull(cell.trim(), column.profile))
                ? null
                : spell(cell, column);
            }),
          );
        }
      }
    },
  };
}

function spell(cell: NonNullable<Cell>, { type, reading, profile }: SettledColumn): string | null {
  const text = typeof cell === 'string' ? cell : cell.text;
  if (type === 'VARIANT')
    return typeof cell !== 'string' && cell.kind === 'string' ? JSON.stringify(text) : text;
  if (text.trim() === '' && (reading || (profile.family ?? 'text') !== 'text')) return null;
  if (!reading) return text;
  const value = readCell(reading, cell);
  if (value !== undefined) return type.endsWith(',0)') ? value.replace(/\.0$/, '') : value;
  throw new InputError('a file changed while it was being read', {
    hint: 'try again once it is written',
  });
}

function describeMisfit(at: Found, name: string, type: string, settings: ReadSettings): InputError {
  const isTime = /^(date|time)/i.test(type);
  const serial =
    isTime && /^\d{5}\b/.test(at.text) ? ": it may be a spreadsheet's serial number" : '';
  return new InputError(
    `${JSON.stringify(at.text.slice(0, 80))} does not fit ${name}, which is ${type}${serial}`,
    {
      hint: `correct the value, leave its cell empty, or set ${spellSetting(settings, isTime ? 'date_format' : 'decimal')}`,
      at,
    },
  );
}
