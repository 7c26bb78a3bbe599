// `meta` and a project's own settings go to templates as vars do, so they keep their tags.
import { isTagged, listEntries } from '../../base/yaml-tags.js';
import { KNOWN_SETTINGS } from './known-settings.js';

export const isExactSetting = (name: string): boolean =>
  name === 'meta' || !KNOWN_SETTINGS.has(name);

const IN_PROPERTIES =
  /^\/(?:models|seeds|snapshots|sources|exposures|groups|macros|(?:data_|unit_)?tests)(?:\/(?:tables|versions|columns))*\/(?:meta(?:\/|$)|config\/([^/]+))/;
const IN_FOLDERS = /^\/(models|seeds|snapshots|sources|(data_|unit_)?tests)\//;

export function isExactProperty(path: string): boolean {
  const found = IN_PROPERTIES.exec(path);
  return found !== null && isExactSetting(found[1] ?? 'meta');
}

/** In `dbt_project.yml` a mapping may be a folder, which is no value. */
export function isExactInFolders(path: string, value: unknown): boolean {
  if (!IN_FOLDERS.test(path) || !isTagged(value)) return false;
  if (value.$yaml !== 'dict' || path.includes('/+')) return true;
  const isFolder = listEntries(value).some(([key]) => String(key).startsWith('+'));
  return /\/meta(\/|$)/.test(path) && !isFolder;
}
