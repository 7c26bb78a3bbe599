import {
  CloudFormationClient,
  DescribeStacksCommand,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { InputError, messageOf } from '../../base/errors.js';
import type { AwsSettings, Settings } from '../../manifest/settings.js';
import {
  deploymentName,
  outputDescription,
  OUTPUTS,
  type Outputs,
} from '../../runner/ports/deployment.js';
import { clientSettings, isNamed } from './client.js';

const SIGNED_OUT = [
  'CredentialsProviderError',
  'TokenProviderError',
  'ExpiredToken',
  'InvalidClientTokenId',
];

/** Finds the environment's resources, and makes sure that the credentials are for its account. */
export async function deployedOutputs(settings: Settings, aws: AwsSettings): Promise<Outputs> {
  const { name } = settings.environment;
  const stackName = aws.stack ?? deploymentName(settings);
  const signIn = `sign in to AWS account ${aws.account}, or set AWS_PROFILE`;
  let stack: Stack | undefined;
  try {
    const client = new CloudFormationClient(clientSettings(aws.region));
    [stack] = (await client.send(new DescribeStacksCommand({ StackName: stackName }))).Stacks ?? [];
  } catch (cause) {
    if (isNamed(cause, ...SIGNED_OUT)) {
      throw new InputError(`cannot reach "${name}": ${messageOf(cause)}`, { hint: signIn, cause });
    }
    if (!messageOf(cause).includes('does not exist')) throw cause;
  }
  const account = stack?.StackId?.split(':')[4];
  if (account !== undefined && account !== aws.account) {
    throw new InputError(
      `"${name}" is in account ${aws.account}, but the credentials are for ${account}`,
      { hint: signIn },
    );
  }
  const valueOf = (output: string): string => {
    const description = outputDescription(settings, output);
    const value = stack?.Outputs?.find(
      ({ Description }) => Description === description,
    )?.OutputValue;
    if (value !== undefined) return value;
    throw new InputError(`"${name}" is not deployed as the stack ${stackName} in ${aws.region}`, {
      hint: `run npx cdk deploy -c env=${name}, or ${signIn}`,
    });
  };
  return Object.fromEntries(OUTPUTS.map((output) => [output, valueOf(output)])) as Outputs;
}
