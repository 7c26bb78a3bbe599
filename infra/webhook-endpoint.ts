import { Validations } from 'aws-cdk-lib';
import { AccessLogFormat } from 'aws-cdk-lib/aws-apigateway';
import { HttpApi, HttpMethod, LogGroupLogDestination } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { Code } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import type { AwsSettings } from '../src/manifest/settings.js';
import { VARIABLES } from '../src/runner/ports/deployment.js';
import type { WebhookRule } from '../src/runner/triggers/events/webhooks.js';
import type { Alerts } from './alerts.js';
import { handlerFunction, logGroup } from './handler-function.js';
import { allow, allowSecrets, serviceRole } from './roles.js';

export interface WebhookEndpointProps {
  readonly name: string;
  readonly rules: readonly WebhookRule[];
  readonly aws: AwsSettings;
  readonly code: Code;
  readonly bus: IEventBus;
  readonly alerts: Alerts;
}

/** Without the query string, which may hold a token. */
const ACCESS_LOG = {
  id: '$context.requestId',
  ip: '$context.identity.sourceIp',
  route: '$context.routeKey',
  status: '$context.status',
};

/** The public address for services that can only send HTTP. It can read their secrets and put events. */
export class WebhookEndpoint extends Construct {
  readonly url: string;

  constructor(
    scope: Construct,
    id: string,
    { name, rules, aws, code, bus, alerts }: WebhookEndpointProps,
  ) {
    super(scope, id);
    const role = serviceRole(this, 'Role', 'lambda');
    allow(role, ['events:PutEvents'], [bus.eventBusArn]);
    allowSecrets(
      role,
      rules.map(({ secret }) => secret),
      aws.secretKeys,
    );
    const handler = handlerFunction(this, 'Webhook', {
      code,
      aws,
      role,
      timeoutSeconds: 25,
      variables: { [VARIABLES.bus]: bus.eventBusName },
    });

    const api = new HttpApi(this, 'Api', { apiName: name, createDefaultStage: false });
    api.addStage('Stage', {
      stageName: '$default',
      autoDeploy: true,
      // Anyone can call it, so it must not be able to use up the account's Lambda concurrency.
      throttle: { rateLimit: 25, burstLimit: 100 },
      accessLogSettings: {
        destination: new LogGroupLogDestination(logGroup(this, 'AccessLogs', aws)),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    const integration = new HttpLambdaIntegration('Handler', handler);
    for (const kind of new Set(rules.map((rule) => rule.kind))) {
      // OpenLineage's clients add this to the address that they are given.
      const path = kind === 'openlineage' ? '/openlineage/api/v1/lineage' : `/${kind}`;
      api.addRoutes({ path, methods: [HttpMethod.POST], integration });
    }
    Validations.of(api).acknowledge({
      id: 'AwsSolutions-APIG4',
      reason: 'The handler checks a signature of the body, which an authorizer never sees.',
    });
    alerts.alarm(this, 'Alarm', {
      metric: api.metricServerError({ statistic: 'Sum' }),
      says: 'The webhook could not take a request.',
      heading: 'failing-webhook',
    });
    this.url = api.apiEndpoint;
  }
}
