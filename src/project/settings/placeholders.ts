import { nearest } from '../../base/errors.js';
import type { Path, SettingsDocument } from './settings-file.js';

export type Fill = (text: string, path: Path) => string;

/** Fills `{database}` and the like. Other braces are left alone, unless they look like a slip. */
export const placeholders =
  ({ wrong }: SettingsDocument, values: Readonly<Record<string, string>>): Fill =>
  (text, path) =>
    text.replace(/\{(\w+)\}/g, (whole, name: string) => {
      if (Object.hasOwn(values, name)) return values[name] ?? '';
      const meant = name.length > 2 ? nearest(name, Object.keys(values)) : undefined;
      if (meant === undefined) return whole;
      throw wrong(path, `has an unknown placeholder, ${whole}`, `did you mean {${meant}}?`);
    });
