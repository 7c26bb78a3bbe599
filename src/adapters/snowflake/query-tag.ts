import type { Settings } from '../../manifest/settings.js';
import type { QueryTag } from '../../runner/ports/warehouse.js';

const TAG_LENGTH_MAX = 2000;
/** How each of Tidemark's tags begins. */
export const TAG_START = '{"app":"tidemark"';

/** Always valid JSON that Snowflake accepts: while it is too long, its longest value is cut. */
export function queryTag(settings: Settings, tag: QueryTag, batch?: string): string {
  const fields: Record<string, string | undefined> = {
    app: 'tidemark',
    tag: tag.tag ?? settings.environment.queryTag,
    project: settings.name,
    environment: settings.environment.name,
    kind: tag.kind,
    pipeline: tag.pipeline,
    run: tag.run,
    model: tag.model,
    batch,
  };
  for (;;) {
    const text = JSON.stringify(fields);
    if (text.length <= TAG_LENGTH_MAX) return text;
    const [name, value = ''] = Object.entries(fields).reduce((longest, field) =>
      (field[1]?.length ?? 0) > (longest[1]?.length ?? 0) ? field : longest,
    );
    const kept = value.slice(0, Math.floor(value.length * 0.9) - 1);
    fields[name] = `${kept.replace(/[\uD800-\uDBFF]$/, '')}…`;
  }
}
