import { hash } from '../../base/hash.js';
import type { Model } from '../../manifest/manifest.js';
import type { Traits } from '../../manifest/traits.js';
import { deferredSources, rowSettings } from '../link/fingerprint.js';
import type { Render } from './renders.js';
import type { Word } from './words.js';

/** The same in every environment and every batch. */
function printWord({ table, mark, text }: Word, maskedVars: ReadonlySet<string>): string {
  if (table) return `$${table}`;
  if (mark?.origin === 'batch' || mark?.origin === 'clock') return `$${mark.origin}`;
  return mark?.varName !== undefined && maskedVars.has(mark.varName) ? '$var' : text;
}

interface VarRoles {
  readonly decidingVars: readonly string[];
  readonly stampVars: readonly string[];
  readonly areStampsGiven: boolean;
}

/** `later` is given when it says more about the model's rows than a lower bound does. */
export function hashDefinitions(
  model: Model,
  first: Render,
  later: Render | undefined,
  { decidingVars, stampVars, areStampsGiven }: VarRoles,
): Pick<Traits, 'definition' | 'definitionWithoutVars' | 'perRunVars' | 'stamps'> {
  const renders = later ? [first, later] : [first];
  const { build } = model;
  const settings = [
    rowSettings(build.kind === 'incremental' ? { ...build, watermark: undefined } : build, model),
    deferredSources(
      model,
      renders.map(({ query }) => query.reading),
    ),
  ];
  const hashWithout = (vars: readonly string[]) => {
    const masked = new Set(vars);
    const texts = renders.map(({ words }) => {
      const text = words.map((word) => printWord(word, masked)).join(' ');
      // A list var has more or fewer values from run to run.
      return text.replace(/\$var( , \$var)+/g, () => '$var');
    });
    return hash(JSON.stringify([[...new Set(texts)], settings]));
  };
  const laterVars = [...(later?.query.reading.vars ?? [])].filter(
    (name) => !first.words.some(({ mark }) => mark?.varName === name),
  );
  const vars = [...decidingVars, ...laterVars, ...stampVars];
  const definition = hashWithout([]);
  return {
    definition,
    definitionWithoutVars: vars.length > 0 ? hashWithout(vars) : definition,
    ...(vars.length > 0 && { perRunVars: [...new Set(vars)] }),
    ...(stampVars.length > 0 && {
      stamps: { definition: hashWithout(stampVars), areGiven: areStampsGiven },
    }),
  };
}
