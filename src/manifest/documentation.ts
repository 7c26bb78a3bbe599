type Data = Readonly<Record<string, unknown>>;

/** What a project says of itself. It changes no row, so it is no part of a manifest's version. */
export interface Documentation {
  /** By `model:NAME`, `source:NAME`, `exposure:NAME`, `macro:PACKAGE.NAME`, `group:NAME` and so on. */
  readonly entries: Readonly<Record<string, Documented>>;
  /** The `{% docs %}` blocks. */
  readonly blocks: readonly DocsBlock[];
  /** Of the files of seeds and snapshots, whose text the manifest does not hold. */
  readonly checksums: Readonly<Record<string, string>>;
}

interface DocsBlock {
  readonly package: string;
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

/** An entry of a property file, with its descriptions rendered and without its tests. */
export interface Documented {
  readonly package: string;
  readonly file: string;
  readonly description: string;
  readonly properties: Data;
  readonly columns: readonly (Data & { readonly name: string; readonly description: string })[];
  /** For a source's table: the entry that lists it. */
  readonly parent?: Documented | undefined;
}

export const findDocumented = (
  { code }: { readonly code: { readonly documentation?: Documentation | undefined } },
  key: string,
) => code.documentation?.entries[key];
