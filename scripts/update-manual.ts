// Usage: npx tsx scripts/update-manual.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { PAGE, withCurrentTables } from './change-tables.js';

writeFileSync(PAGE, await withCurrentTables(readFileSync(PAGE, 'utf8')));
