import type { IngestionRule, Settings } from '../../../src/manifest/settings.js';

const assets = ['ships'];
const TASK = 'arn:aws:dms:eu-north-1:210987654321:task:Q7SHIPS';
const MACHINE = 'arn:aws:states:eu-north-1:210987654321:stateMachine:load-ships';

export const ingestion: IngestionRule[] = [
  { kind: 'glue', job: 'load-ships', assets },
  { kind: 's3', bucket: 'dock', key: 'ships/day=*/**/_DONE', assets },
  { kind: 'appflow', flow: 'fleet', assets },
  { kind: 'dms', task: 'Q7SHIPS', assets },
  { kind: 'step_functions', stateMachine: MACHINE, assets },
  { kind: 'fivetran', connector: 'salty_anchor', secret: 'hooks/fivetran', assets },
  { kind: 'airbyte', connection: 'c-41', secret: 'hooks/airbyte', assets },
  { kind: 'openlineage', secret: 'hooks/lineage', assets: [] },
];

export const settings: Pick<Settings, 'ingestion' | 'pipelines'> = {
  ingestion,
  pipelines: [
    {
      name: 'p',
      select: ['m'],
      exclude: [],
      timezone: 'UTC',
      skipUnchanged: false,
      when: { any: ['ships', 'snowflake://port/raw/piers', 's3://dock/tides'] },
    },
  ],
};

const envelope = (source: string, type: string, detail: object, resources: string[] = []) => ({
  version: '0',
  id: 'envelope-1',
  source,
  'detail-type': type,
  account: '210987654321',
  time: '2027-02-03T04:05:06Z',
  region: 'eu-north-1',
  resources,
  detail,
});

// Each gives a successful load, with `changes` laid over its detail.
export const glue = (changes = {}) =>
  envelope('aws.glue', 'Glue Job State Change', {
    jobName: 'load-ships',
    severity: 'INFO',
    state: 'SUCCEEDED',
    jobRunId: 'jr_9',
    message: 'Job run succeeded',
    ...changes,
  });

export const s3 = (object = {}, bucket = 'dock') =>
  envelope('aws.s3', 'Object Created', {
    version: '0',
    bucket: { name: bucket },
    object: { key: 'ships/day=3/_DONE', size: 0, etag: 'same', sequencer: '00A1', ...object },
    'request-id': 'R1',
    reason: 'PutObject',
  });

export const appflow = (changes = {}) =>
  envelope('aws.appflow', 'AppFlow End Flow Run Report', {
    'flow-name': 'fleet',
    'execution-id': 'x-9',
    status: 'Execution Successful',
    'end-time': '2027-02-03T04:05:01.250Z[UTC]',
    'num-of-records-processed': '40',
    'num-of-record-failures': '0',
    ...changes,
  });

export const dms = (changes = {}, task = TASK) =>
  envelope(
    'aws.dms',
    'DMS Replication Task State Change',
    {
      type: 'REPLICATION_TASK',
      category: 'StateChange',
      eventType: 'REPLICATION_TASK_STOPPED',
      eventId: 'DMS-EVENT-0079',
      detailMessage: 'Stop Reason FULL_LOAD_ONLY_FINISHED',
      ...changes,
    },
    [task],
  );

export const stepFunctions = (changes = {}) =>
  envelope('aws.states', 'Step Functions Execution Status Change', {
    executionArn: `${MACHINE.replace('stateMachine', 'execution')}:e9`,
    stateMachineArn: MACHINE,
    name: 'e9',
    status: 'SUCCEEDED',
    startDate: 1801627000000,
    stopDate: 1801627506000,
    output: null,
    ...changes,
  });

export const fivetran = (changes = {}) => ({
  event: 'sync_end',
  created: '2027-02-03T04:05:06.000Z',
  connector_type: 'postgres',
  connector_id: 'salty_anchor',
  sync_id: 's-9',
  data: { status: 'SUCCESSFUL' },
  ...changes,
});

export const airbyte = (changes = {}) => ({
  blocks: [],
  data: {
    connection: { id: 'c-41', name: 'Fleet' },
    jobId: 9,
    finishedAt: '2027-02-03T04:05:06Z',
    recordsCommitted: 40,
    success: true,
    ...changes,
  },
});

export const openLineage = (changes = {}) => ({
  eventType: 'COMPLETE',
  eventTime: '2027-02-03T04:05:06.123456+00:00',
  run: { runId: 'r-9' },
  job: { namespace: 'airflow', name: 'port.load' },
  outputs: [
    { namespace: 'snowflake://acme-eu', name: 'PORT.RAW.PIERS' },
    { namespace: 's3://dock', name: '/tides' },
    { namespace: 'snowflake://acme-eu', name: 'PORT.RAW.UNWANTED' },
  ],
  ...changes,
});
