import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import validateAsl from 'asl-validator';
import { App, Stack, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type * as Library from '../../infra/index.js';
import { embeddedMetrics } from '../../src/adapters/aws/cloudwatch.js';
import { readSettings } from '../../src/project/settings/index.js';
import { deploymentName } from '../../src/runner/ports/deployment.js';
import { METRICS, NO_PIPELINE } from '../../src/runner/ports/metrics.js';
import { projectFolder } from '../support/folders.js';
import { buildPackage } from './built-package.js';
import { flatten, type Resource, resourcesOf, type Template } from './template.js';

const project = resolve('test/infra/project');
const env = { account: '210987654321', region: 'eu-north-1' };
let built: ReturnType<typeof buildPackage>;
let library: typeof Library;
let prod: Template;
let staging: Template;

beforeAll(async () => {
  built = buildPackage('handlers', 'library');
  library = await import(pathToFileURL(join(built.dist, 'lib/cdk.js')).href);
  const app = new App({ outdir: join(built.dist, 'cdk.out') });
  // Any finding that is not acknowledged fails the synthesis, and so every test here.
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  for (const environment of ['prod', 'staging']) {
    new library.Tidemark(new Stack(app, environment, { env }), 'Default', { project, environment });
  }
  const assembly = app.synth();
  prod = assembly.getStackByName('prod').template;
  staging = assembly.getStackByName('staging').template;
});
afterAll(() => built.remove());

const all = (type: string, template = prod) => resourcesOf(template, type);
const statements = (policy: Resource) => policy.Properties.PolicyDocument.Statement;
const policyOf = (role: string) =>
  all('IAM::Policy')
    .filter(({ id }) => id.startsWith(role))
    .flatMap(statements);
const servicesOf = (role: string) =>
  [
    ...new Set(
      policyOf(role)
        .flatMap(({ Action }) => Action)
        .map((action) => action.split(':')[0]),
    ),
  ].sort();

test('what holds state keeps its logical id, since a new id would replace it', () => {
  const stateful = [
    'DynamoDB::Table',
    'Events::EventBus',
    'Events::Archive',
    'SQS::Queue',
    'SNS::Topic',
    'StepFunctions::StateMachine',
    'ApiGatewayV2::Api',
  ];
  const named = all('IAM::Role').filter(({ Properties }) => Properties.RoleName);
  expect([...stateful.flatMap((type) => all(type)), ...named].map(({ id }) => id))
    .toMatchInlineSnapshot(`
    [
      "State1C20CC9A",
      "BusEA82B648",
      "BusArchiveD76499E2",
      "DeadLettersQueue631681B1",
      "RulesObjects561C0C35",
      "AlertsTopicCF7C81C9",
      "RunsMachine87F96617",
      "RunsModels60273119",
      "WebhookApi427E2EB3",
      "HandlersWarehouseRoleDF1FD778",
    ]
  `);
});

test('state is retained and recoverable, and events and logs expire', () => {
  expect(all('DynamoDB::Table')).toMatchObject([
    {
      DeletionPolicy: expect.stringMatching(/^Retain/),
      UpdateReplacePolicy: 'Retain',
      Properties: { PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } },
    },
  ]);
  expect(all('Events::Archive')).toMatchObject([{ Properties: { RetentionDays: 14 } }]);
  expect(all('Logs::LogGroup').map(({ Properties }) => Properties.RetentionInDays)).toEqual(
    Array(6).fill(30),
  );
});

test('two environments share no name', () => {
  const names = (template: Template) =>
    Object.values(template.Resources).flatMap(({ Properties = {} }) =>
      ['Name', 'RoleName', 'StateMachineName', 'ArchiveName', 'DashboardName'].flatMap(
        (key) => Properties[key] ?? [],
      ),
    );
  expect(names(staging)).toHaveLength(6);
  expect(names(staging).filter((name) => names(prod).includes(name))).toEqual([]);
  const { settings } = readSettings(project);
  const similar = ['eu_a', 'eu-a', 'eu.a', `${'x'.repeat(60)}1`, `${'x'.repeat(60)}2`].map((name) =>
    deploymentName({ ...settings, environment: { ...settings.environment, name } }),
  );
  expect(new Set(similar.filter((name) => /^[a-z0-9-]{1,48}$/.test(name))).size).toBe(5);
});

test('every rule, schedule and asynchronous handler has the dead-letter queue', () => {
  const queue = flatten({ 'Fn::GetAtt': [all('SQS::Queue')[0]?.id, 'Arn'] });
  const rules = all('Events::Rule');
  const targets = [
    ...rules.flatMap(({ Properties }) => Properties.Targets),
    ...all('Scheduler::Schedule').map(({ Properties }) => Properties.Target),
  ];
  expect(targets.map((target) => flatten(target.DeadLetterConfig.Arn))).toEqual(
    Array(15).fill(queue),
  );
  const withDestination = all('Lambda::EventInvokeConfig')
    .filter(({ Properties }) => flatten(Properties.DestinationConfig).includes(queue))
    .map(({ Properties }) => flatten(Properties.FunctionName));
  const objects = all('SQS::Queue')[1];
  expect(flatten(objects?.Properties.RedrivePolicy.deadLetterTargetArn)).toBe(queue);
  expect(new Set(targets.map(({ Arn }) => flatten(Arn).replace('.Arn', '')))).toEqual(
    new Set([...withDestination, `<${objects?.id}>`]),
  );
  const policy = flatten(all('SQS::QueuePolicy')[0]);
  expect(rules.filter(({ id }) => !policy.includes(`<${id}.Arn>`))).toEqual([]);
});

test("a pipeline's alarms reach its own topic too, and only the relay reads Slack's addresses", () => {
  const folder = projectFolder({
    'models/a.sql': 'select 1 as n',
    'tidemark.yml': `pipelines:
  own: { select: a, deadline: 1h, alerts: { email: quay@example.com, slack: chat/quay } }
  plain: { select: a }
environments:
  prod:
    aws: { account: '${env.account}', region: ${env.region} }
    snowflake: { account: a, user: U, database: D, schema: S }
    alerts: { slack: chat/ops }`,
  });
  const app = new App({ outdir: join(folder, 'cdk.out') });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const stack = new Stack(app, 'prod', { env });
  new library.Tidemark(stack, 'Default', { project: folder, environment: 'prod' });
  const own = (type: string) => all(type, app.synth().getStackByName('prod').template);
  const actionsOf = (id: string) =>
    own('CloudWatch::Alarm').find((alarm) => alarm.id.includes(id)).Properties.AlarmActions;
  expect(['Deadlineown', 'Failedplain'].map((id) => actionsOf(id).length)).toEqual([2, 1]);
  const protocols = own('SNS::Subscription').map(({ Properties }) => Properties.Protocol);
  expect(protocols.sort()).toEqual(['email', 'lambda', 'lambda']);
  const readers = own('IAM::Policy').filter((policy) => flatten(policy).includes('chat/'));
  expect(readers.map(({ id }) => id)).toEqual([expect.stringContaining('SlackRole')]);
});

test('roles reach only their own services, and nothing but the VPC has every resource', () => {
  expect(servicesOf('HandlersEvaluatorRole')).toEqual([
    'dynamodb',
    'kms',
    'logs',
    'sns',
    'sqs',
    'states',
  ]);
  expect(servicesOf('WebhookRole')).toEqual(['events', 'kms', 'logs', 'secretsmanager']);
  expect(flatten(policyOf('WebhookRole'))).not.toContain('port/key');
  expect(flatten(policyOf('HandlersWarehouseRole'))).not.toContain('hooks/');
  const open = all('IAM::Policy')
    .flatMap(statements)
    .filter(({ Resource }) => Resource === '*');
  expect(
    open.flatMap(({ Action }) => Action).filter((action) => !action.startsWith('ec2:')),
  ).toEqual([]);
  expect(all('IAM::Role').filter(({ Properties }) => Properties.ManagedPolicyArns)).toEqual([]);
});

test('tags, a boundary, keys and senders reach all that they should', () => {
  for (const type of [
    'IAM::Role',
    'Lambda::Function',
    'DynamoDB::Table',
    'SQS::Queue',
    'SNS::Topic',
  ])
    for (const { Properties } of all(type))
      expect(Properties.Tags, type).toContainEqual({ Key: 'team', Value: 'data' });
  for (const { Properties } of all('IAM::Role'))
    expect(flatten(Properties.PermissionsBoundary)).toMatch(/:policy\/platform\/workloads$/);
  expect(all('SNS::Topic')[0]?.Properties.KmsMasterKeyId).toMatch(/of-alerts$/);
  expect(flatten(policyOf('HandlersWarehouseRole'))).toMatch(/of-alerts.*of-secrets/);
  expect(flatten(all('Events::EventBusPolicy'))).toContain(':iam::111122223333:root');
  expect(all('Events::EventBusPolicy', staging)).toEqual([]);
});

test("S3's events, and no others, wait in a queue for two evaluators at most", () => {
  const queue = `<${all('SQS::Queue')[1]?.id}.Arn>`;
  const queued = all('Events::Rule').filter(
    ({ Properties }) => flatten(Properties.Targets[0].Arn) === queue,
  );
  expect(queued.map(({ Properties }) => Properties.EventPattern.source)).toEqual([
    ['aws.s3'],
    ['aws.s3'],
  ]);
  for (const { id } of queued) expect(flatten(all('SQS::QueuePolicy')[1])).toContain(`<${id}.Arn>`);
  expect(all('Lambda::EventSourceMapping')).toMatchObject([
    { Properties: { BatchSize: 200, ScalingConfig: { MaximumConcurrency: 2 } } },
  ]);
  expect(all('SQS::Queue', staging)).toHaveLength(1);
});

test('the functions that reach Snowflake share the named role, and alone are in the VPC', () => {
  const handlers = (keep: (properties: Resource['Properties']) => unknown) =>
    all('Lambda::Function')
      .filter(({ Properties }) => keep(Properties))
      .map(({ Properties }) => Properties.Handler);
  const expected = ['conductor.handler', 'worker.handler', 'sweeper.handler'];
  expect(handlers(({ Role }) => flatten(Role).includes('WarehouseRole'))).toEqual(expected);
  expect(handlers(({ VpcConfig }) => VpcConfig)).toEqual(expected);
  expect(flatten(prod.Resources)).toContain('"RoleName":"tidemark-port-prod-eu-north-1"');
});

test('the endpoint exists, and is printed, only where a rule needs it', () => {
  expect(all('ApiGatewayV2::Route').map(({ Properties }) => Properties.RouteKey)).toEqual([
    'POST /fivetran',
    'POST /airbyte',
    'POST /openlineage/api/v1/lineage',
  ]);
  expect(all('ApiGatewayV2::Api', staging)).toEqual([]);
  expect([prod, staging].map(({ Outputs }) => 'WebhookUrlOutput' in Outputs)).toEqual([
    true,
    false,
  ]);
});

test.each([0, 1])('deployed definition %i is valid', (at) => {
  const text = flatten(all('StepFunctions::StateMachine')[at]?.Properties.DefinitionString);
  const result = validateAsl(
    JSON.parse(text.replace(/<(\w+)\.Arn>/g, 'arn:aws:lambda:eu-north-1:210987654321:function:$1')),
  );
  expect(result.errors).toEqual([]);
});

test("each alarm on our own metrics watches one that the handlers' lines carry", () => {
  const { settings } = readSettings(project, 'prod');
  const emitted = new Set<string>();
  const metrics = embeddedMetrics(settings, (entry) => {
    const line = JSON.parse(JSON.stringify(entry));
    const [{ Namespace, Dimensions, Metrics }] = line._aws.CloudWatchMetrics;
    for (const { Name } of Metrics) {
      for (const set of Dimensions)
        emitted.add(
          flatten([Namespace, Name, set.map((key: string) => ({ Name: key, Value: line[key] }))]),
        );
    }
  });
  for (const pipeline of [NO_PIPELINE, ...settings.pipelines.map(({ name }) => name)]) {
    metrics.emit(Object.fromEntries(Object.keys(METRICS).map((name) => [name, 1])), pipeline);
  }
  const own = all('CloudWatch::Alarm')
    .map(({ Properties }) => Properties)
    .filter(({ Namespace }) => Namespace && !Namespace.startsWith('AWS/'));
  expect(own.map(({ MetricName }) => MetricName).sort()).toEqual([
    'DeadlineMissed',
    'ModelsDrifted',
    ...Array(4).fill('ModelsFailed'),
    'ModelsSuspect',
    'ReportsRefused',
    'Sweeps',
  ]);
  expect(
    own
      .map(({ Namespace, MetricName, Dimensions }) => flatten([Namespace, MetricName, Dimensions]))
      .filter((key) => !emitted.has(key)),
  ).toEqual([]);
  expect(own.find(({ MetricName }) => MetricName === 'Sweeps')?.TreatMissingData).toBe('breaching');
});

test('each alarm can publish to the topic, and links to a heading of the runbook', () => {
  const headings = [...readFileSync('docs/runbook.md', 'utf8').matchAll(/^## (.+)$/gm)].map(
    ([, title = '']) => title.toLowerCase().replaceAll(' ', '-'),
  );
  const [topic] = all('SNS::Topic');
  for (const { Properties } of all('CloudWatch::Alarm')) {
    expect(headings).toContain(
      Properties.AlarmDescription.split('https://example.com/runbook#')[1],
    );
    expect(Properties.AlarmActions).toEqual([{ Ref: topic?.id }]);
  }
  expect(all('SNS::Topic', staging)[0]?.Properties?.KmsMasterKeyId).toBeUndefined();
  expect(all('SNS::TopicPolicy').flatMap(statements)).toContainEqual(
    expect.objectContaining({
      Effect: 'Allow',
      Principal: { Service: 'cloudwatch.amazonaws.com' },
    }),
  );
});

test("each asset holds its environment's manifest, with no path from this machine", () => {
  const out = join(built.dist, 'cdk.out');
  const manifests = readdirSync(out)
    .filter((name) => name.startsWith('asset.'))
    .map((name) => readFileSync(join(out, name, 'manifest.json'), 'utf8'));
  expect(manifests.map((text) => JSON.parse(text).environment.database).sort()).toEqual([
    'PORT',
    'PORT_STAGING',
  ]);
  expect(manifests.join()).not.toContain(project);
});

test.each([
  ['local', env, /has no aws settings/],
  ['prd', env, /no environment is named "prd"/],
  ['staging', { ...env, region: 'us-east-1' }, /region eu-north-1, and its stack has us-east-1/],
])('the construct refuses %s in %j', (environment, where, said) => {
  const stack = new Stack(new App({ outdir: join(built.dist, 'refused') }), 'Other', {
    env: where,
  });
  expect(() => new library.Tidemark(stack, 'Models', { project, environment })).toThrow(said);
});
