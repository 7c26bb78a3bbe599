import { awaitedAssets, canonicalAsset } from '../../triggers/assets.js';
import { didYouMean, InputError, messageOf } from '../../base/errors.js';
import type { Settings } from '../../manifest/settings.js';
import { readTextFile } from '../../data-files/text-file.js';
import { textAt } from '../../triggers/bus-event.js';
import {
  ASSET_UPDATED,
  assetUpdatedEvent,
  type BusEvent,
  findFailedLoads,
  newId,
  parseRange,
  updatesIn,
} from '../../runner/index.js';
import type { Command } from '../context.js';
import { say } from '../output/print.js';
import { reportRuns } from '../output/runs.js';

interface Options {
  readonly id?: string;
  readonly status?: string;
  readonly start?: string;
  readonly end?: string;
  readonly file?: string;
}

export default (async (context, [asset], { file, id, status, start, end }) => {
  if (
    (asset === undefined) === (file === undefined) ||
    (file !== undefined && (id ?? status ?? start ?? end) !== undefined)
  ) {
    throw new InputError('emit takes an asset with its options, or --file alone', {
      hint: 'tidemark emit ASSET [--id ID], or tidemark emit --file EVENT.json',
    });
  }
  const settings = context.settings();
  const events =
    file === undefined
      ? checked(
          settings,
          assetUpdatedEvent({
            asset: asset ?? '',
            id: id ?? newId(),
            status,
            range: parseRange(start, end, ['--start', '--end']),
          }),
        )
      : fromFile(settings, file);
  const home = await context.home((await context.compile()).manifest);
  return reportRuns(context, await home.send(events));
}) satisfies Command<Options>;

function fromFile(settings: Settings, file: string): BusEvent[] {
  const text = readTextFile(file);
  let event: unknown;
  try {
    event = JSON.parse(text);
  } catch (error) {
    const offset = /position (\d+)/.exec(messageOf(error))?.[1];
    const line =
      offset === undefined ? undefined : text.slice(0, Number(offset)).split('\n').length;
    throw new InputError(`this is not JSON: ${messageOf(error)}`, {
      at: { file, line },
      hint: 'the file holds one event, as EventBridge would deliver it',
    });
  }
  try {
    return checked(settings, event);
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(error.message, { at: { file }, hint: error.hint })
      : error;
  }
}

/** What to put on the bus. In the cloud a wrong event could only go to the dead letters; here it is refused. */
function checked(settings: Settings, event: unknown): BusEvent[] {
  const updates = updatesIn(settings, event);
  const type = textAt(event, 'detail-type');
  const awaited = awaitedAssets(settings.pipelines);
  const asset = canonicalAsset(textAt(event, 'detail', 'asset') ?? '');
  if (type === ASSET_UPDATED && !awaited.includes(asset)) {
    const otherwise =
      awaited.length > 0
        ? `pipelines wait on ${awaited.slice(0, 5).join(', ')}`
        : 'name it under when, in a pipeline in tidemark.yml';
    throw new InputError(`no pipeline waits on "${asset}"`, {
      hint: didYouMean(asset, awaited, otherwise),
    });
  }
  const failures = findFailedLoads(settings, event).map((load) => ({ ...load, status: 'failed' }));
  if (updates.length + failures.length === 0)
    say(
      type === ASSET_UPDATED
        ? `${asset}: a load that did not succeed is ignored`
        : 'The event reports no finished load of an asset, so it is ignored.',
    );
  // Only AWS may publish as its services, and a webhook's body is no event, so their loads go as our own.
  return type === ASSET_UPDATED
    ? [event as BusEvent]
    : [...updates, ...failures].map((update) => assetUpdatedEvent(update));
}
