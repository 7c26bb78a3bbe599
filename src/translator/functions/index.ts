import { ADDRESSES } from './addresses.js';
import { AGGREGATES } from './aggregates.js';
import { CONDITIONALS } from './conditionals.js';
import { CONTEXT } from './context.js';
import { CONVERSIONS } from './conversions.js';
import { DATES } from './dates.js';
import type { Definition } from './definition.js';
import { NUMBERS } from './numbers.js';
import { REGEXP } from './regexp.js';
import { SEMI_STRUCTURED } from './semi-structured.js';
import { STRINGS } from './strings.js';
import { TABLE_FACTS } from './table-facts.js';
import { URLS } from './urls.js';

let byName: ReadonlyMap<string, Definition> | undefined;

function definitions(): ReadonlyMap<string, Definition> {
  byName ??= new Map(
    [
      ADDRESSES,
      AGGREGATES,
      CONDITIONALS,
      CONTEXT,
      CONVERSIONS,
      DATES,
      NUMBERS,
      REGEXP,
      SEMI_STRUCTURED,
      STRINGS,
      TABLE_FACTS,
      URLS,
    ]
      .flatMap((table) => Object.entries(table))
      .flatMap(([names, definition]) =>
        names.split(' ').map((name) => [name, definition] as const),
      ),
  );
  return byName;
}

export const definitionOf = (name: string): Definition | undefined => definitions().get(name);

export const functionNames = (): string[] => [...definitions().keys()];
