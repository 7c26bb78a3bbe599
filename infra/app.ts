// The CDK app of the project in the working directory: one stack for each environment with `aws`.
import { App, Stack } from 'aws-cdk-lib';
import { InputError } from '../src/base/errors.js';
import { deployedEnvironments, readSettings } from '../src/project/settings/index.js';
import { awsOf, deploymentName } from '../src/runner/ports/deployment.js';
import { Tidemark } from './tidemark.js';

function addStacks(app: App, project: string): void {
  const chosen: unknown = app.node.tryGetContext('env');
  const environments = typeof chosen === 'string' ? [chosen] : deployedEnvironments(project);
  if (environments.length === 0) {
    throw new InputError('no environment in tidemark.yml has aws settings', {
      hint: 'add one, as docs/deploying.md shows',
    });
  }
  for (const environment of environments) {
    const { settings } = readSettings(project, environment);
    const { account, region, stack: stackName, tags } = awsOf(settings);
    const stack = new Stack(app, deploymentName(settings), {
      stackName,
      tags,
      env: { account, region },
      description: `Tidemark runner, environment ${environment}`,
    });
    // CDK leaves `Default` out of logical ids.
    new Tidemark(stack, 'Default', { project, environment });
  }
}

try {
  const app = new App({ autoSynth: false });
  addStacks(app, process.cwd());
  app.synth();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(`error: ${error.message}\nhint: ${error.hint}`);
  process.exitCode = 2;
}
