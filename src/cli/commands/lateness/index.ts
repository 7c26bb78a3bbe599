import { didYouMean, InputError, whileDoing } from '../../../base/errors.js';
import type { Input, Manifest } from '../../../manifest/manifest.js';
import { parseDuration } from '../../../time/time-text.js';
import { isoRange, parseRange, withSession } from '../../../runner/index.js';
import type { Command } from '../../context.js';
import { measureLateness } from './measure.js';
import { latenessLines } from './text.js';
import { print } from '../../output/print.js';

interface Options {
  readonly start?: string;
  readonly end?: string;
  readonly last?: string;
}

export default (async (context, [name = ''], { start, end, last }) => {
  const period = parseRange(start, end, ['--start', '--end']);
  const lastMs = last === undefined ? undefined : parseDuration(last);
  if (last !== undefined && (!lastMs || period)) {
    throw new InputError(`--last cannot be "${last}"${period ? ' beside a range' : ''}`, {
      hint: 'give a duration such as 30d, or else --start and --end',
    });
  }
  const { manifest } = await context.compile();
  const input = measuredInput(manifest, name);
  const lateness = await withSession(
    await context.warehouse(),
    { tag: { kind: 'lateness' } },
    (session) =>
      measureLateness(session, { manifest, input, period, lastMs, nowMs: context.clock.nowMs() }),
  ).catch((error: unknown) => {
    const settings = `loaded_at_field ${input.loadedAt?.field ?? ''}, event_time ${input.eventTime ?? ''}`;
    throw whileDoing(`measuring ${input.name} (${settings})`, error);
  });
  print(context, { ...lateness, period: isoRange(lateness.period) }, () => latenessLines(lateness));
  return 0;
}) satisfies Command<Options>;

/** `source.table`, a table's name while that is unambiguous, or a stored model. */
export function measuredInput({ sources, models }: Manifest, written: string): Input {
  const wanted = written.replace(/^(source|model):/, '').toLowerCase();
  const ofSources = written.startsWith('model:') ? [] : sources;
  const ofModels = written.startsWith('source:')
    ? []
    : models.filter(({ build }) => build.kind !== 'ephemeral');
  const named = ({ name }: Input) => name.toLowerCase() === wanted;
  const [input, ...others] =
    [
      ofSources.filter(named),
      ofSources.filter(({ name }) => name.toLowerCase().endsWith(`.${wanted}`)),
      ofModels.filter(named),
    ].find((found) => found.length > 0) ?? [];
  if (input && others.length === 0) return input;
  if (input) {
    throw new InputError(`"${written}" could be several sources`, {
      hint: `write one of ${[input, ...others].map(({ name }) => name).join(', ')}`,
    });
  }
  const names = sources.map(({ name }) => name);
  const otherwise =
    names.length > 0 ? `the sources are ${names.slice(0, 20).join(', ')}` : 'declare a source';
  throw new InputError(`no source is named "${written}"`, {
    hint: didYouMean(wanted, names, otherwise),
  });
}
