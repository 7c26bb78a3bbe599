import type { Field, StoredObject } from './scope.js';
import type { Type } from './types.js';

/** How a definition changes the catalog, once DuckDB has accepted it. */
export type CatalogChange =
  | { readonly kind: 'put' | 'drop'; readonly object: StoredObject }
  | {
      readonly kind: 'put-schema' | 'drop-schema';
      readonly database: string;
      readonly schema: string;
    };

/** A Snowflake statement, translated. Several DuckDB statements in `sql` take effect as one. */
export type Translation =
  | { readonly kind: 'query'; readonly sql: string; readonly fields: readonly Field[] }
  | {
      readonly kind: 'write';
      readonly verb: 'INSERT' | 'UPDATE' | 'DELETE' | 'MERGE';
      readonly sql: readonly string[];
      readonly target: StoredObject;
      /** Whether Snowflake would lock the target. A plain INSERT does not. */
      readonly locks: boolean;
    }
  | {
      readonly kind: 'define';
      readonly sql: readonly string[];
      readonly changes: readonly CatalogChange[];
    }
  | { readonly kind: 'set'; readonly name: string; readonly sql: string; readonly type: Type }
  | { readonly kind: 'use'; readonly database: string; readonly schema: string }
  | { readonly kind: 'begin' | 'commit' | 'rollback' | 'nothing' };

/** DDL that has nothing to do here. It still ends an open transaction. */
export const NO_CHANGE: Translation = { kind: 'define', sql: [], changes: [] };
