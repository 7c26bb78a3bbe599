// A Lambda cannot compile, but it can render. Each template is rendered with and without the run's
// vars, which shows what they change. What only a compile could follow is refused.
import { isDeepStrictEqual } from 'node:util';
import { InputError, messageOf, ModelError } from '../base/errors.js';
import type { Data } from '../manifest/code.js';
import type { Manifest, Model } from '../manifest/manifest.js';
import { type Variation, type VariedSql, withVarValues } from '../manifest/variation.js';
import { renderHookWords, renderOffline, renderTestOffline } from './offline.js';
import type { RenderedQuery } from './query.js';

const HINT = 'set it under vars: for the whole environment, in tidemark.yml';

/** The manifest as it was compiled and with the run's vars, and the names of those that differ. */
interface Pair {
  readonly before: Manifest;
  readonly after: Manifest;
  readonly names: readonly string[];
}

/** `undefined` if the manifest has these values already. It throws for a var that a run cannot set. */
export async function findVariation(
  manifest: Manifest,
  given: Data,
  selected: readonly Model[],
): Promise<Variation | undefined> {
  const compiled = Object.values(manifest.code.vars);
  const differing = Object.entries(given).filter(([name, value]) =>
    compiled.some((vars) => !isDeepStrictEqual(vars[name], value)),
  );
  if (differing.length === 0) return undefined;
  const vars = Object.fromEntries(differing);
  const names = Object.keys(vars);
  const [fixed] = among(names, manifest.settingVars ?? []);
  if (fixed !== undefined) throw refusal([fixed], "decides the project's settings or names");
  const pair = { before: manifest, after: withVarValues(manifest, vars), names };

  const models = new Map<string, VariedSql>();
  for (const model of selected) {
    const own = await findVariedSql(pair, model);
    const views = model.traits.views.flatMap((name) => models.get(name)?.vars ?? []);
    const read = [...new Set([...(own?.vars ?? []), ...views])];
    const part = views.length > 0 && own?.part !== 'hooks' ? 'query' : own?.part;
    if (part === undefined) continue;
    const { build } = model;
    if (part !== 'increment' && build.kind === 'incremental')
      if (build.strategy.name === 'changed_keys')
        throw refusal(read, `changes ${model.name}, and changed_keys needs its SQL analysed`);
    models.set(model.name, { name: model.name, part, vars: read });
  }
  const owners = new Set(selected.map(({ name }) => name));
  for (const test of manifest.tests.filter(
    ({ owner = '', scope }) => owners.has(owner) && scope !== 'unit',
  ))
    await compare(pair, `the test ${test.name}`, (each) => renderTestOffline(each, test));
  return { vars, models: [...models.values()] };
}

async function findVariedSql(
  pair: Pair,
  model: Model,
): Promise<Omit<VariedSql, 'name'> | undefined> {
  if (model.build.kind === 'unsupported') return undefined;
  const query = await compare(pair, model.name, (each) => renderOffline(each, model, false));
  const increment =
    model.build.kind === 'incremental'
      ? await compare(pair, model.name, (each) => renderOffline(each, model, true))
      : undefined;
  const hooks = (each: Manifest) => renderHookWords(each, model).catch(orNothing);
  if ((await hooks(pair.before)) !== (await hooks(pair.after)))
    return { part: 'hooks', vars: pair.names };
  if (query) return { part: 'query', vars: query };
  return increment && { part: 'increment', vars: increment };
}

/** The vars that change this SQL, or may once a warehouse answers. `undefined` if none does. */
async function compare(
  { before, after, names }: Pair,
  subject: string,
  render: (manifest: Manifest) => Promise<RenderedQuery>,
): Promise<readonly string[] | undefined> {
  const usual = await render(before).catch(orNothing);
  // Only a run can render it, so any var may change it.
  if (!usual) return names;
  const varied = await render(after).catch((error: unknown) => {
    orNothing(error);
    throw new InputError(`with the vars ${names.join(', ')}: ${messageOf(error)}`, {
      hint: 'check their values',
    });
  });
  const [was, is] = [usual.reading, varied.reading];
  const read = among(names, [...was.vars, ...is.vars]);
  const blamed = read.length > 0 ? read : names;
  const settings = ({ reading }: RenderedQuery) => reading.configs.map(({ values }) => values);
  if (!isDeepStrictEqual(settings(usual), settings(varied)))
    throw refusal(blamed, `decides the config of ${subject}`);
  const readsMore =
    [...is.models].some((name) => !was.models.has(name)) ||
    [...is.sources].some((name) => !was.sources.has(name));
  if (readsMore) throw refusal(blamed, `decides which tables ${subject} reads`);
  return usual.sql !== varied.sql || (is.deferred && read.length > 0) ? blamed : undefined;
}

/** The MODEL style ignores the letter case of a var's name. */
const among = (names: readonly string[], others: readonly string[]): string[] =>
  names.filter((name) => others.some((other) => other.toLowerCase() === name.toLowerCase()));

function orNothing(error: unknown): undefined {
  if (error instanceof InputError || error instanceof ModelError) return undefined;
  throw error;
}

const refusal = (names: readonly string[], what: string): InputError =>
  new InputError(`the var ${names.join(' or ')} ${what}, so one run cannot set it`, { hint: HINT });
