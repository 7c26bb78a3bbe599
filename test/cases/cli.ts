// Two ways to call the built CLI: in a new process, or in one that stays warm between commands.
import { type ChildProcess, execFile, fork } from 'node:child_process';
import { CLI } from '../support/built-cli.js';
import { TEST_ENVIRONMENT } from '../support/environment.js';

const TIMEOUT_MS = 120_000;
const ENV = { ...process.env, ...TEST_ENVIRONMENT, NO_COLOR: '1' };

export interface Call {
  readonly cwd: string;
  readonly args: string[];
  readonly env: Record<string, string>;
}

export interface Outcome {
  /** The exit code, or the signal that ended the process. */
  readonly code: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

export function callInNewProcess({ cwd, args, env }: Call): Promise<Outcome> {
  const limits = { timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
  const options = { cwd, env: { ...ENV, ...env }, ...limits };
  return new Promise((done) => {
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      done({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ).stdin.end();
  });
}

/** Takes one call at a time. A process that crashes or hangs fails its call, and is replaced. */
export function warmCli() {
  let child: ChildProcess | undefined;
  let answer: (outcome: Outcome) => void;

  function start(): ChildProcess {
    let stderr = '';
    const started = fork(new URL('warm-process.mjs', import.meta.url), [CLI], {
      env: ENV,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    started.stderr.on('data', (text) => (stderr += text));
    return started
      .on('message', (outcome: Outcome) => answer(outcome))
      .on('close', (code, signal) => {
        child = undefined;
        answer({ code: `the end of the process (${code ?? signal})`, stdout: '', stderr });
      });
  }

  return {
    call(call: Call): Promise<Outcome> {
      // A process reads its time zone once.
      if (Object.keys(call.env).length > 0) return callInNewProcess(call);
      const timer = setTimeout(() => child?.kill('SIGKILL'), TIMEOUT_MS);
      const answered = new Promise<Outcome>((done) => (answer = done));
      (child ??= start()).send(call);
      return answered.finally(() => clearTimeout(timer));
    },
    close: () => child?.disconnect(),
  };
}
