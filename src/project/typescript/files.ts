import type { ProjectFile } from '../files/listing.js';

/** TypeScript or JavaScript that is neither a test nor only declarations. */
export const isScript = ({ extension, stem }: ProjectFile): boolean =>
  /^m?[tj]s$/.test(extension) && !/\.(d|test|spec)$/.test(stem);
