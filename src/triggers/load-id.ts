import { InputError } from '../base/errors.js';

const LOAD_ID_LENGTH_MAX = 10_000;

export function checkLoadId(id: string | undefined): void {
  if (id === undefined || id.length <= LOAD_ID_LENGTH_MAX) return;
  throw new InputError(
    `the load id has ${id.length} characters, and the limit is ${LOAD_ID_LENGTH_MAX}`,
    {
      hint: "use the loader's own job id, or a hash",
    },
  );
}
