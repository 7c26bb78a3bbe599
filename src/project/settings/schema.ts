import * as z from 'zod/mini';
import { ASSET_LENGTH_MAX } from '../../triggers/assets.js';
import { DAY_MS, HOUR_MS } from '../../time/calendar.js';
import { HISTORIES } from '../../manifest/traits.js';
import {
  cron,
  described,
  duration,
  flag,
  matching,
  oneOrMore,
  optional,
  text,
  timeZone,
  wholeNumber,
} from './values.js';

const section = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.object(shape, { error: `a mapping with keys from: ${Object.keys(shape).join(', ')}` });

const named = <T extends z.ZodMiniType>(value: T) =>
  z.record(
    matching(/^[A-Za-z0-9][\w.-]{0,63}$/, 'a name of up to 64 letters, digits, "_", "." and "-"'),
    value,
    { error: 'a mapping from names to their settings' },
  );

const asset = text(
  `an asset name of up to ${ASSET_LENGTH_MAX} characters, such as snowflake://db/raw/orders`,
  (name) => name.length <= ASSET_LENGTH_MAX,
);

export type WrittenCondition =
  string | WrittenCondition[] | { all: WrittenCondition[] } | { any: WrittenCondition[] };

const CONDITION = 'an asset name, a list of them, or either { all: [...] } or { any: [...] }';
const conditions: z.ZodMiniType<WrittenCondition[]> = z
  .array(
    z.lazy(() => condition),
    { error: 'a list of assets' },
  )
  .check(z.minLength(1, { error: 'at least one asset' }));
const condition: z.ZodMiniType<WrittenCondition> = z.union(
  [asset, conditions, z.strictObject({ all: conditions }), z.strictObject({ any: conditions })],
  { error: CONDITION },
);

const SELECTORS = 'selectors, such as +orders or tag:nightly';
const selectors = () => oneOrMore(text(SELECTORS), SELECTORS);
const SPAN = 'a duration with its unit, such as 15m, 12h or 7d';

const EMAIL = 'an email address';
const alertTargets = {
  email: optional(
    'Addresses to subscribe.',
    oneOrMore(matching(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, EMAIL), EMAIL),
  ),
  topic: optional(
    'An SNS topic of your own.',
    matching(/^arn:aws[a-z-]*:sns:[a-z0-9-]+:\d{12}:[\w-]+$/, 'the ARN of a standard SNS topic'),
  ),
  slack: optional(
    "The name of a Secrets Manager secret that holds a Slack webhook's address, or a list of them.",
    z.unknown(),
  ),
};

const vars = () =>
  z.nullable(z.record(z.string(), z.unknown(), { error: 'a mapping from names to values' }));

const pipeline = section({
  select: optional('The models that a run builds.', selectors()),
  exclude: optional('Models to leave out.', selectors()),
  when: optional(
    'The asset updates that start a run. A list means all of them.',
    z.nullable(condition),
  ),
  cron: optional('Also run at these times.', z.nullable(cron())),
  timezone: optional('The time zone of cron. UTC by default.', timeZone()),
  max_age: optional('An older update no longer counts.', z.nullable(duration(SPAN))),
  min_interval: optional(
    'Loads that come faster than this share a run.',
    z.nullable(duration(SPAN, (ms) => ms >= 0)),
  ),
  deadline: optional('Alarm when no run has succeeded for this long.', z.nullable(duration(SPAN))),
  skip_unchanged: optional(
    'False builds a model though its SQL and inputs have not changed.',
    flag(),
  ),
  freshness: optional('Check the freshness of the selected sources, and build nothing.', flag()),
  verify: optional(
    'Compare the models with a recomputation, and build nothing.',
    z.union([flag(), section({ last: duration(SPAN) })], { error: 'true, or { last: 7d }' }),
  ),
  tests_only: optional('Run the selected tests, and build nothing.', flag()),
  full_refresh: optional('Rebuild incremental models from nothing in each run.', flag()),
  vars: optional("What var() sees in its runs, over the environment's vars.", vars()),
  warehouse: optional('The Snowflake warehouse of its runs.', z.nullable(text('a warehouse name'))),
  retries: optional('How often a failed run is retried before it alerts.', wholeNumber(0, 20)),
  retry_delay: optional(
    'How long after a failure its retry starts. 5m by default.',
    z.nullable(duration(SPAN, (ms) => ms >= 0 && ms <= 7 * DAY_MS)),
  ),
  alerts: optional(
    "Who hears of its failures, besides the environment's alerts.",
    z.nullable(section(alertTargets)),
  ),
});

const assets = () => oneOrMore(asset, 'the assets that the load updates, such as [orders]');
const secret = text('the name or ARN of a Secrets Manager secret');
const rule = <Kind extends string, Shape extends z.core.$ZodLooseShape>(kind: Kind, shape: Shape) =>
  section({ kind: z.literal(kind), assets: assets(), ...shape });

const RULES = [
  rule('glue', { job: text('the name of the Glue job') }),
  rule('s3', {
    bucket: text('the name of the bucket'),
    key: text("a glob for the marker object, such as 'orders/*/_LOADED'"),
  }),
  rule('appflow', { flow: text('the name of the flow') }),
  rule('dms', {
    task: text('the ARN of the replication task, or its last part'),
    stop_reason: optional(
      'The stop reason that means success.',
      text('text from the stop message'),
    ),
  }),
  rule('step_functions', { state_machine: text('the name or ARN of the state machine') }),
  rule('snowpipe', { pipe: text('the name of the pipe, as database.schema.pipe') }),
  rule('fivetran', { connector: text("the connector's id"), secret }),
  rule('airbyte', { connection: text("the connection's id or name"), secret }),
  section({
    kind: z.literal('openlineage'),
    secret,
    assets: optional('Only these outputs count.', assets()),
  }),
] as const;

const kinds = RULES.flatMap(({ shape }) => shape.kind.def.values).join(', ');

const ROWS_MAX = 1_000_000_000_000;

/** What may stand at the top, and again in an environment. */
const shared = {
  query_tag: optional(
    'Goes into the JSON query tag of every statement.',
    text('a tag of up to 500 characters', (tag) => tag.length <= 500),
  ),
  vars: optional('What var() sees.', vars()),
  env: optional(
    'What env_var() sees. Never a secret: it is deployed with the code.',
    z.nullable(
      z.record(
        z.string(),
        z.union([z.string(), z.number(), z.boolean()], { error: 'text or a number' }),
        { error: 'a mapping from names to values' },
      ),
    ),
  ),
  concurrency: optional('How many models a run builds at once.', wholeNumber(1, 40)),
  shadow_max_rows: optional(
    'The most rows of a source whose changes are found by a shadow. 10000000 by default.',
    wholeNumber(0, ROWS_MAX),
  ),
  undo_days: optional(
    'How many days a table is kept as it was before a full refresh, backfill or repair. 7 by default.',
    wholeNumber(0, 90),
  ),
  compare_max_rows: optional(
    'The most rows that a run compares with the full query unasked. 10000000 by default.',
    wholeNumber(0, ROWS_MAX),
  ),
  pipelines: optional('What runs, and when.', z.nullable(named(z.nullable(pipeline)))),
  ingestion: optional(
    "Other services' events, mapped to assets.",
    z.nullable(
      z.array(
        z.discriminatedUnion('kind', RULES, { error: `a rule whose kind is one of: ${kinds}` }),
        { error: 'a list of rules, each with a kind' },
      ),
    ),
  ),
};

const ACCOUNT = "the account's 12 digits, in quotes";
const ids = (prefix: string) =>
  oneOrMore(
    matching(new RegExp(`^${prefix}-[0-9a-f]+$`), `an id such as ${prefix}-0a1b2c3d`),
    `a list of ${prefix}- ids`,
  );
const RETENTIONS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 3653,
];

const account = z.union(
  [
    matching(/^\d{12}$/, ACCOUNT),
    z.int().check(z.gte(1e11, { error: ACCOUNT }), z.lt(1e12, { error: ACCOUNT })),
  ],
  { error: ACCOUNT },
);
const KEY = 'the ARN of a KMS key, and not of an alias';
const kmsKey = () => matching(/^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/, KEY);

const aws = section({
  account,
  region: matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'a region, such as eu-west-1'),
  stack: optional(
    'The name of the stack. tidemark-PROJECT-ENVIRONMENT by default.',
    matching(/^[A-Za-z][A-Za-z0-9-]{0,127}$/, 'a stack name of letters, digits and "-"'),
  ),
  artifacts: optional(
    "A folder in a bucket of yours, where each run writes dbt's artifacts.",
    matching(
      /^s3:\/\/[a-z0-9][a-z0-9.-]{2,62}(\/[\w./=-]*)?$/,
      'an address such as s3://bucket/folder',
    ),
  ),
  archive_days: optional(
    'How long events are archived. 14 by default; 0 for no archive.',
    wholeNumber(0, 3653),
  ),
  sweep_every: optional(
    'How often the sweeper runs. 5m by default.',
    duration('whole minutes from 1m to 1h', (ms) => ms > 0 && ms <= HOUR_MS && ms % 60_000 === 0),
  ),
  log_retention_days: optional(
    '90 by default.',
    z.literal(RETENTIONS, { error: `one of ${RETENTIONS.join(', ')}` }),
  ),
  tags: optional(
    'Tags for the stack and all that it holds.',
    z.record(
      matching(
        /^(?![Aa][Ww][Ss]:)[\p{L}\p{N} _.:/=+@-]{1,128}$/u,
        'a tag name of up to 128 letters, digits, spaces and _.:/=+@-, not starting with aws:',
      ),
      matching(
        /^[\p{L}\p{N} _.:/=+@-]{1,256}$/u,
        'text of up to 256 letters, digits, spaces and _.:/=+@-, with a number in quotes',
      ),
      { error: 'a mapping from tag names to their values' },
    ),
  ),
  permissions_boundary: optional(
    'A managed policy that bounds every role of the stack.',
    matching(
      /^(arn:aws[a-z-]*:iam::(\d{12}|aws):policy\/)?[\w+=,.@/-]+$/,
      'the name or ARN of a managed policy',
    ),
  ),
  secret_keys: optional('The KMS keys that encrypt the secrets.', oneOrMore(kmsKey(), KEY)),
  senders: optional(
    'Other accounts that may put events on the bus.',
    z.array(account, { error: 'a list of accounts, each 12 digits in quotes' }),
  ),
  vpc: optional(
    'Where the functions that reach Snowflake run.',
    section({ subnets: ids('subnet'), security_groups: ids('sg') }),
  ),
});

const snowflake = section({
  account: optional('The account identifier.', text('the account identifier, such as acme-eu')),
  user: optional('The user that runs the models.', text('a user name')),
  role: optional("The user's default role if absent.", text('a role name')),
  warehouse: optional("The user's default warehouse if absent.", text('a warehouse name')),
  database: optional('Where models are built.', text('a database name')),
  schema: optional('Where models are built.', text('a schema name')),
  access_url: optional(
    "In place of the account's usual address.",
    matching(
      /^(https:\/\/[^\s/@]+|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?)\/?$/,
      'an https:// address with no path',
    ),
  ),
  secret: optional(
    'A Secrets Manager secret with a key pair. Workload identity if absent.',
    secret,
  ),
  private_key_path: optional(
    'A key file, for commands on a laptop. Browser sign-in if absent.',
    text('the path of a key file'),
  ),
  statement_timeout: optional(
    'The longest that one batch may run. 6h by default.',
    duration('a duration from 1s to 7d', (ms) => ms >= 1000 && ms <= 7 * DAY_MS),
  ),
});

const environment = section({
  aws: optional('Where the stack is deployed. Without it, models run from this machine.', aws),
  snowflake: optional('The warehouse. Without it or a profile, the embedded one.', snowflake),
  profile: optional(
    "PROFILE or PROFILE.TARGET in dbt's profiles.yml.",
    text('a dbt profile, such as shop.dev'),
  ),
  database: optional(
    'The database of the embedded warehouse. dev by default.',
    text('a database name'),
  ),
  schema: optional(
    'The schema of the embedded warehouse. public by default.',
    text('a schema name'),
  ),
  target: optional(
    "What templates see as target.name. The environment's name by default.",
    text('a name'),
  ),
  openlineage: optional(
    'Where runs post their OpenLineage events.',
    section({
      url: matching(
        /^https?:\/\/[^\s/@]+(\/\S*)?$/,
        'an address with no password, such as https://host/api/v1/lineage',
      ),
      namespace: optional('Of its jobs. PROJECT-ENVIRONMENT by default.', text('a name')),
      secret: optional('When deployed, it holds the bearer token.', secret),
    }),
  ),
  alerts: optional(
    'Who hears of failures.',
    section({
      ...alertTargets,
      runbook: optional(
        'The address of your copy of the runbook, for alarms to link to.',
        matching(/^https?:\/\/[^\s#]{1,500}$/, 'an https:// address'),
      ),
      key: optional('The KMS key that encrypts the topic.', kmsKey()),
    }),
  ),
  ...shared,
});

export const SettingsFile = described(
  'The settings of a Tidemark project.',
  section({
    name: optional("The project's name. Part of the name of each stack.", text('a name')),
    history: optional(
      'What a change in an input may do to stored rows, for the models that do not say.',
      z.literal(HISTORIES, { error: `one of ${HISTORIES.join(', ')}` }),
    ),
    environments: optional(
      'Chosen with --env. local always exists.',
      z.nullable(named(z.nullable(environment))),
    ),
    ...shared,
  }),
);

export type WrittenSettings = z.infer<typeof SettingsFile>;
export type WrittenEnvironment = z.infer<typeof environment>;
export type WrittenSnowflake = z.infer<typeof snowflake>;
export type WrittenPipeline = z.infer<typeof pipeline>;
export type WrittenRule = z.infer<(typeof RULES)[number]>;
