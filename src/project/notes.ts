import { describePlace, nearest, type Place } from '../base/errors.js';

/** What a compile has to say besides its result. Each note is kept once. */
export class Notes {
  readonly warnings = new Set<string>();
  readonly ignored = new Set<string>();

  warn(at: Place, text: string): void {
    this.warnings.add(`${describePlace(at)}: ${text}`);
  }

  /** `what` was read and not acted on. */
  ignore(at: Place, what: string): void {
    this.ignored.add(`${describePlace(at)}: ${what}`);
  }

  unknown(at: Place, name: string, known: Iterable<string>, what = 'setting'): void {
    const closest = nearest(name, known);
    const hint = closest === undefined ? '' : `; did you mean "${closest}"?`;
    this.warn(at, `the ${what} "${name}" is unknown and has no effect${hint}`);
    this.ignore(at, name);
  }
}
