import { resolve } from 'node:path';

/** What `npm run build` made. */
export const CLI = resolve(process.env.TIDEMARK_CLI ?? 'dist/cli.js');
