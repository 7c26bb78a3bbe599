import { ArnFormat, CfnResource, Stack, Validations } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';

export const serviceRole = (
  scope: Construct,
  id: string,
  service: string,
  roleName?: string,
): Role =>
  new Role(scope, id, { assumedBy: new ServicePrincipal(`${service}.amazonaws.com`), roleName });

/** CDK's own grants add actions and wildcards that no handler needs. */
export function allow(role: Role, actions: string[], resources: string[]): void {
  if (resources.length > 0) role.addToPrincipalPolicy(new PolicyStatement({ actions, resources }));
}

/** CDK makes a resource wait for its role as well as the role's policy, which cfn-lint calls redundant. */
export function acknowledgeRoleDependency(resource: Construct): void {
  const own = resource.node.defaultChild ?? resource;
  if (CfnResource.isCfnResource(own))
    own.addMetadata('cfn-lint', { config: { ignore_checks: ['W3005'] } });
}

export function allowSecrets(role: Role, ids: readonly string[], keys?: readonly string[]): void {
  if (keys?.length) {
    const conditions = { StringLike: { 'kms:ViaService': 'secretsmanager.*' } };
    role.addToPrincipalPolicy(
      new PolicyStatement({ actions: ['kms:Decrypt'], resources: [...keys], conditions }),
    );
  }
  const arnOf = (id: string) =>
    id.startsWith('arn:')
      ? id
      : Stack.of(role).formatArn({
          service: 'secretsmanager',
          resource: 'secret',
          resourceName: id,
          arnFormat: ArnFormat.COLON_RESOURCE_NAME,
        });
  // Secrets Manager ends every ARN with six random characters.
  allow(
    role,
    ['secretsmanager:GetSecretValue'],
    [...new Set(ids)].flatMap((id) => [arnOf(id), `${arnOf(id)}-??????`]),
  );
}

export function allowVpc(role: Role): void {
  const actions = [
    'CreateNetworkInterface',
    'DescribeNetworkInterfaces',
    'DescribeSubnets',
    'DeleteNetworkInterface',
    'AssignPrivateIpAddresses',
    'UnassignPrivateIpAddresses',
  ];
  allow(
    role,
    actions.map((action) => `ec2:${action}`),
    ['*'],
  );
  Validations.of(role).acknowledge({
    id: 'AwsSolutions-IAM5[Resource::*]',
    reason: 'Lambda requires its network interface actions on every resource.',
  });
}
