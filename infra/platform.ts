import { Stack, Tags } from 'aws-cdk-lib';
import { CfnEventBusPolicy, type IEventBus } from 'aws-cdk-lib/aws-events';
import { ManagedPolicy, PermissionsBoundary } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import type { AwsSettings } from '../src/manifest/settings.js';

/** Tags and bounds everything in `scope`, and admits other accounts to the bus. */
export function applyPlatformSettings(scope: Construct, aws: AwsSettings, bus: IEventBus): void {
  const { tags = {}, permissionsBoundary: boundary, senders = [] } = aws;
  for (const [name, value] of Object.entries(tags)) Tags.of(scope).add(name, value);
  if (boundary !== undefined) {
    PermissionsBoundary.of(scope).apply(
      boundary.startsWith('arn:')
        ? ManagedPolicy.fromManagedPolicyArn(scope, 'Boundary', boundary)
        : ManagedPolicy.fromManagedPolicyName(scope, 'Boundary', boundary),
    );
  }
  if (senders.length === 0) return;
  const { partition } = Stack.of(scope);
  new CfnEventBusPolicy(scope, 'Senders', {
    eventBusName: bus.eventBusName,
    statementId: 'Senders',
    statement: {
      Effect: 'Allow',
      Principal: { AWS: [...new Set(senders)].map((id) => `arn:${partition}:iam::${id}:root`) },
      Action: 'events:PutEvents',
      Resource: bus.eventBusArn,
    },
  });
}
