import type { WrittenName } from '../manifest/code.js';
import { foldName, quoteName, type Relation } from '../sql-text/quoting.js';

export const NAME_PARTS = ['database', 'schema', 'identifier'] as const;
export type NamePart = (typeof NAME_PARTS)[number];
const ALL_QUOTED = { database: true, schema: true, identifier: true } as const;

export const printPart = (text: string, quoted: boolean | undefined): string =>
  quoted ? quoteName(text) : text;

export const printName = (name: WrittenName): string =>
  NAME_PARTS.map((part) => printPart(name[part], name.quoting?.[part])).join('.');

/** The object that Snowflake finds under the printed name. */
export function exactName(name: WrittenName): Relation {
  const exact = (part: NamePart) => (name.quoting?.[part] ? name[part] : foldName(name[part]));
  return { database: exact('database'), schema: exact('schema'), name: exact('identifier') };
}

export const writtenExactly = ({ database, schema, name }: Relation): WrittenName => ({
  database,
  schema,
  identifier: name,
  quoting: ALL_QUOTED,
});

const PART = String.raw`("(?:[^"]|"")+"|[A-Za-z_][\w$]*)`;
const THREE_PARTS = new RegExp(String.raw`^${PART}\.${PART}\.${PART}$`);

/** The relation that `sql` names, when it is nothing but a full name. */
export function relationNamedBy(sql: string): Relation | undefined {
  const [database, schema, name] = THREE_PARTS.exec(sql.trim())?.slice(1).map(foldName) ?? [];
  return database && schema && name ? { database, schema, name } : undefined;
}

export const ephemeralName = (model: string): string => `__dbt__cte__${model.replace(/\W/g, '_')}`;
