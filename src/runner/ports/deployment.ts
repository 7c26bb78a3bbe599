import { InputError } from '../../base/errors.js';
import { hash } from '../../base/hash.js';
import type { AwsSettings, Settings } from '../../manifest/settings.js';

// What the stack, the handlers and the CLI must agree on.

export function awsOf({ environment: { name, aws } }: Settings): AwsSettings {
  if (aws) return aws;
  throw new InputError(`environment "${name}" has no aws settings, so it has no stack`, {
    hint: `add aws: { account, region } under environments.${name} in tidemark.yml`,
  });
}

/** Leaves room for a suffix in the 64 characters of a role, function or schedule name. */
const NAME_LENGTH_MAX = 48;

/** The name of the environment's stack, bus and state machine. */
export function deploymentName({ name, environment }: Settings): string {
  const plain = (text: string) => text.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '');
  const full = `tidemark-${plain(name)}-${plain(environment.name)}`;
  // `eu_prod` and `eu-prod` must not become one stack.
  if (plain(environment.name) === environment.name && full.length <= NAME_LENGTH_MAX) return full;
  return `${full.slice(0, NAME_LENGTH_MAX - 7)}-${hash(`${name}/${environment.name}`, 6)}`;
}

/** The models' state machine is named after the runs'. No deployment's name has an underscore. */
export const modelMachineOf = (runMachine: string): string => `${runMachine}_models`;

/** A minute of a worker costs about as much as ten polls by the machine. */
export const DEPLOYED_PACE = { workMs: 60_000, pollMs: 1000 } as const;

/** The environment variables that tell a handler where its resources are. */
export const VARIABLES = {
  table: 'TIDEMARK_TABLE',
  bus: 'TIDEMARK_BUS',
  stateMachine: 'TIDEMARK_STATE_MACHINE',
  topic: 'TIDEMARK_TOPIC',
} as const;

export const OUTPUTS = ['Bus', 'Table', 'StateMachine', 'Evaluator', 'Sweeper', 'Version'] as const;

export type Outputs = Readonly<Record<(typeof OUTPUTS)[number], string>>;

/** Outputs are found by this, since their keys depend on where in an app the construct stands. */
export const outputDescription = (settings: Settings, output: string): string =>
  `${output} of ${deploymentName(settings)}`;

export const METRIC_NAMESPACE = 'Tidemark';

export const metricDimensions = (
  settings: Settings,
  pipeline?: string,
): Record<string, string> => ({
  Deployment: deploymentName(settings),
  ...(pipeline === undefined ? {} : { Pipeline: pipeline }),
});
