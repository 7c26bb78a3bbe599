import { InputError } from './errors.js';

/** The version that each store is written in. Every earlier one is still read. */
export const FORMATS = { item: 2, fence: 2, receipt: 1, payload: 1, folder: 1 } as const;

/** Refuses what a newer Tidemark stored, rather than misreading it. */
export function checkFormat(store: keyof typeof FORMATS, what: string, format: unknown): void {
  const newest = FORMATS[store];
  if (typeof format === 'number' && Number.isInteger(format) && format >= 1 && format <= newest)
    return;
  const isNewer = typeof format === 'number' && format > newest;
  throw new InputError(
    `${what} has format ${JSON.stringify(format)}, and this Tidemark reads up to format ${newest}`,
    {
      hint: isNewer
        ? 'a newer version wrote it: upgrade Tidemark'
        : 'no version of Tidemark writes that',
    },
  );
}
