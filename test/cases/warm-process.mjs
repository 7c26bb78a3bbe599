// Loads the built CLI once, and then runs each command line that its parent sends.
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const home = process.cwd();
let output = { stdout: '', stderr: '' };
for (const name of ['stdout', 'stderr'])
  process[name].write = (text) => Boolean((output[name] += text));

// Loading it runs a command.
const [cli] = process.argv.splice(2, 1, '--help');
const loaded = import(pathToFileURL(cli).href).then((program) => setImmediate(program));

process.on('message', async ({ cwd, args }) => {
  const { runProgram } = await loaded;
  output = { stdout: '', stderr: '' };
  process.chdir(cwd);
  let code = 1;
  void runProgram(args).then((exitCode) => (code = exitCode));
  // A command is over when its own process would end, so one that leaves a timer or a server hangs here too.
  process.channel.unref();
  await once(process, 'beforeExit');
  process.channel.ref();
  process.chdir(home);
  process.send({ code, ...output });
});
