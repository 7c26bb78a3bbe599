/** A YAML scalar that means exactly this text. */
const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export const CDK_JSON = `${JSON.stringify({ app: `node --eval "import('tidemark/app')"` }, null, 2)}\n`;

/** With no asset to wait on, the pipeline runs daily. */
export function settingsFile(name: string, assets: readonly string[], isNew: boolean): string {
  // An existing project's tables may hold rows that its sources have forgotten.
  const history = isNew ? 'history: mirror # every table follows updates and deletes too\n' : '';
  const trigger =
    assets.length === 0
      ? ["    cron: '@daily' # or when: the assets that your loaders update"]
      : [
          '    when:',
          '      any: # write all to wait for a new load of every one',
          ...assets.map((asset) => `        - ${quoted(asset)}`),
          '    min_interval: 15m # loads that come faster than this share a run',
        ];
  return `# yaml-language-server: $schema=node_modules/tidemark/dist/tidemark.schema.json
name: ${quoted(name)}
${history}
pipelines:
  main:
    select: '*'
${trigger.join('\n')}

environments:
  prod: # placeholders: see node_modules/tidemark/docs/deploying.md
    aws: { account: '123456789012', region: us-east-1 }
    snowflake:
      account: myorg-myaccount
      user: TIDEMARK
      role: TRANSFORMER
      warehouse: TRANSFORM_WH
      database: ANALYTICS
      schema: MARTS
    # alerts: { email: [data@example.com] }
  ci: # builds pull requests: see node_modules/tidemark/docs/shipping.md
    snowflake:
      account: myorg-myaccount
      user: TIDEMARK_CI
      role: REVIEWER
      warehouse: TRANSFORM_WH
      database: ANALYTICS_CI
      schema: CI
      private_key_path: ~/tidemark-ci.p8
`;
}

/** A project that runs as it stands: a seed in place of a loader, and two models. */
export const STARTER: Readonly<Record<string, string>> = {
  'seeds/raw_visits.csv': `visit_id,page,visited_at,loaded_at
1,/,2026-01-05 09:12:00,2026-01-05 10:00:00
2,/pricing,2026-01-05 09:40:00,2026-01-05 10:00:00
3,/,2026-01-06 14:03:00,2026-01-06 15:00:00
`,
  'models/visits.sql': `-- Each run reads only the rows loaded since the last one, and merges them by key.
{{ config(
    materialized='incremental',
    unique_key='visit_id',
    watermark={'column': 'loaded_at'}
) }}

select visit_id, page, visited_at, loaded_at
from {{ ref('raw_visits') }}
`,
  'models/daily_visits.sql': `{{ config(materialized='table') }}

select visited_at::date as visit_date, count(*) as visits
from {{ ref('visits') }}
group by 1
`,
};
