import type { Data } from '../../manifest/code.js';
import { InputError, type Place } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { own } from '../../render/lookup.js';
import type { YamlFile } from './yaml-file.js';

export const show = (value: unknown): string => JSON.stringify(value ?? null).slice(0, 120);

/** A value in a YAML file that knows where it stands. A missing one is empty. */
export class YamlNode {
  constructor(
    readonly file: string,
    private readonly document: YamlFile,
    readonly value: unknown = document.value,
    private readonly path: readonly (string | number)[] = [],
  ) {}

  get at(): Place {
    return { file: this.file, line: this.document.lineOf(this.path) };
  }

  get absent(): boolean {
    return this.value === null;
  }

  get(key: string): YamlNode {
    return this.#child(key, own(this.mapping(), key));
  }

  entries(): [string, YamlNode][] {
    return Object.entries(this.mapping()).map(([key, value]) => [key, this.#child(key, value)]);
  }

  items(): YamlNode[] {
    if (this.absent) return [];
    if (!Array.isArray(this.value)) throw this.wrong('a list', 'start each item with "- "');
    return this.value.map((value, index) => this.#child(index, value));
  }

  /** A list, or one value that stands for a list of it. */
  oneOrMore(): YamlNode[] {
    return this.absent || Array.isArray(this.value) ? this.items() : [this];
  }

  mapping(): Data {
    if (this.absent) return {};
    if (!isRecord(this.value)) throw this.wrong('a mapping', 'write "key: value" lines under it');
    return this.value;
  }

  text(): string {
    const { value } = this;
    if (typeof value === 'number' || (typeof value === 'string' && value.trim() !== '')) {
      return String(value).trim();
    }
    throw this.wrong('text', this.absent ? 'add it' : 'put the value in quotes');
  }

  /** The same place, with another value: this one once its Jinja is rendered. */
  holding(value: unknown): YamlNode {
    return new YamlNode(this.file, this.document, value ?? null, this.path);
  }

  wrong(expected: string, hint: string): InputError {
    const last = this.path.findLast((step) => typeof step === 'string');
    const item = typeof this.path.at(-1) === 'number' ? 'an item of ' : '';
    const what = last === undefined ? 'the file' : `${item}"${last}"`;
    const problem = this.absent ? 'is missing' : `must be ${expected}, not ${show(this.value)}`;
    return new InputError(`${what} ${problem}`, { hint, at: this.at });
  }

  #child(step: string | number, value: unknown): YamlNode {
    return new YamlNode(this.file, this.document, value ?? null, [...this.path, step]);
  }
}
