import { COMMANDS } from './commands/index.js';
import type { Context } from './context.js';
import { say } from './output/print.js';
import { reportError, runProgram } from './program.js';

// Left to themselves, both SDKs call cloud metadata addresses as they load. Neither has loaded yet.
process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = 'true';
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
// A deployed environment may be reached with an EC2 instance's own role.
if (!process.argv.some((word) => /^(--env|--target|-t)/.test(word)))
  process.env.AWS_EC2_METADATA_DISABLED = 'true';

const INTERRUPTED = 130;
let context: Context | undefined;
let interruption: Promise<void> | undefined;

function interrupt(): void {
  if (interruption || !context) process.exit(INTERRUPTED);
  say('Stopping. Press Ctrl-C again to leave at once; nothing is lost either way.');
  interruption = context.interrupt().catch(() => undefined);
}

process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
// A reader such as `head` may leave early.
process.stdout.on('error', () => undefined);

const argv = process.argv.slice(2);
// The state server throws outside any promise when its files fail it. What was committed is safe.
process.on('uncaughtException', (error) =>
  process.exit(reportError(error, argv.includes('--json'))),
);
const names = COMMANDS.map(({ usage }) => usage.split(' ')[0]);
/** For the launcher's code cache. */
export const commandName = argv.find((word) => names.includes(word)) ?? 'help';
export { runProgram };

// A command that is left waiting for nothing must not look like one that succeeded.
process.exitCode = 1;
void runProgram(argv, (created) => (context = created)).then(async (exitCode) => {
  await interruption;
  process.exitCode = interruption ? INTERRUPTED : exitCode;
});
