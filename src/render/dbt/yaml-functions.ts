import { hostFunction, isTruthy, toJs, toText } from '../../template/index.js';
import { fromYaml, parseDocuments, readDocument } from './yaml-values.js';

let library: typeof import('yaml') | undefined;

/** Few templates read YAML, so a render stops with this, loads the library and starts again. */
export class YamlNotLoaded extends Error {}

export async function loadYaml(): Promise<void> {
  library ??= await import('yaml');
}

function yaml() {
  if (!library) throw new YamlNotLoaded();
  return library;
}

export const YAML_FUNCTIONS = [
  hostFunction('fromyaml', ['value', 'default?'], (text, otherwise) => {
    const loaded = yaml();
    try {
      const { documents, error } = parseDocuments(loaded, toText(text), true);
      if (error || !documents[0]) return otherwise ?? null;
      return fromYaml(readDocument(loaded, documents[0], true));
    } catch {
      return otherwise ?? null;
    }
  }),
  hostFunction('toyaml', ['value', 'default?', 'sort_keys?'], (value, _otherwise, sorted = false) =>
    yaml().stringify(toJs(value), { sortMapEntries: isTruthy(sorted), indentSeq: false }),
  ),
];
