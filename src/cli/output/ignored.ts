import { say } from './print.js';

/** They are in every dbt project, and ask for nothing. */
const UNREMARKABLE = new Set(['version', 'config-version', 'profile']);

/** Names each setting that was read and has no effect, once. `ignored` are `place: name`. */
export function sayIgnored(ignored: readonly string[]): void {
  const names = [...new Set(ignored.map((line) => line.slice(line.indexOf(': ') + 2)))].filter(
    (name) => !UNREMARKABLE.has(name),
  );
  if (names.length > 0)
    say(`Read, and not acted on: ${names.join(', ')}. tidemark compile says where.`);
}
