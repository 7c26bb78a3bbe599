/** A flag, its help, and whether it must be given. */
export type Flag = readonly [flags: string, help: string, required?: true];

export const SELECT: Flag = [
  '-s, --select <selector...>',
  'models, by name, folder, tag: or path:, with + for parents or children',
];
export const EXCLUDE: Flag = ['--exclude <selector...>', 'models or tests to leave out'];
export const SELECTOR: Flag = ['--selector <name>', 'a selector of selectors.yml'];
export const STATE: Flag = [
  '--state <dir>',
  "an earlier run's artifacts, for state:, result: and source_status: to compare with",
];
export const SELECTION: readonly Flag[] = [SELECT, EXCLUDE, SELECTOR, STATE];
export const RESOURCE_TYPES: readonly Flag[] = [
  ['--resource-type <type...>', 'only these: model, seed, snapshot, test, unit_test and so on'],
  ['--exclude-resource-type <type...>', 'all but these'],
];
export const INDIRECT: Flag = [
  '--indirect-selection <mode>',
  'which tests come with a model: eager (the default), buildable, cautious or empty',
];
export const VARS: Flag = ['--vars <yaml>', 'values for var()'];
export const THREADS: Flag = ['--threads <count>', 'how many models to build at once'];
export const FAIL_FAST: Flag = ['-x, --fail-fast', 'start nothing more after a failure'];
export const FULL_REFRESH: Flag = ['-f, --full-refresh', 'rebuild incremental models from nothing'];
