import { checkSettings, type SettingName } from '../../data-files/table/source.js';
import type { LiteralBody } from '../../manifest/code.js';
import type { Column } from '../../sql-text/catalog.js';
import { foldName } from '../../sql-text/quoting.js';
import { readSeed } from '../files/seed-file.js';
import type { Project } from '../project.js';
import type { Config } from './config.js';

const TYPE = /^[a-z][\w ]*(\( *\d+ *(, *\d+ *)?\))?[a-z ]*$/i;

export function readDbtSeed(project: Project, file: string, config: Config): Promise<LiteralBody> {
  const given = (name: SettingName) => {
    const value = config.value(name);
    // A tab is a value, so text is not trimmed.
    return typeof value === 'string' ? value : config.text(name);
  };
  const settings = checkSettings(given, (name, expected) => {
    throw config.wrong(name, expected);
  });
  const nulls = ['', 'null', 'NULL', 'Null'];
  const [declared, keepsCase] = [readColumnTypes(config), config.flag('quote_columns')];
  return readSeed(project, { file, purpose: 'seed', nulls, declared, keepsCase, ...settings });
}

/** A folder's `column_types` may name columns that this seed lacks. */
const readColumnTypes = (config: Config): Column[] =>
  Object.entries(config.mapping('column_types')).map(([name, type]) => {
    if (typeof type === 'string' && TYPE.test(type.trim()))
      return { name: foldName(name), type: type.trim() };
    const message = `the type of ${name} in column_types is not a type: ${JSON.stringify(type)}`;
    throw config.error('column_types', message, 'write one such as varchar(10) or "number(12, 2)"');
  });
