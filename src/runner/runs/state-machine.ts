/** The functions that the machine calls, as Lambda ARNs. */
export interface MachineSettings {
  readonly conductorArn: string;
  readonly workerArn: string;
  readonly concurrency: number;
}

/** The Lambdas' own timeouts. A task waits a little longer, so that a retry never overlaps. */
export const TIMEOUT_SECONDS = { conductor: 120, worker: 300 } as const;

/** The most iterations that an inline Map runs at once. */
export const CONCURRENCY_MAX = 40;

/** The state that each task runs, for the local runner. */
export const TASKS = { Begin: 'conductor', Advance: 'conductor', Work: 'worker' } as const;

const action = (resource: string, lambdaTimeoutSeconds: number) => ({
  Type: 'Task',
  Resource: resource,
  TimeoutSeconds: lambdaTimeoutSeconds + 30,
  // Handlers return every expected outcome, so whatever is thrown is worth another try.
  Retry: [
    {
      ErrorEquals: ['States.ALL'],
      IntervalSeconds: 2,
      BackoffRate: 2,
      MaxAttempts: 6,
      MaxDelaySeconds: 60,
      JitterStrategy: 'FULL',
    },
  ],
});

const when = (next: string, state: string) => ({
  Variable: '$.next',
  StringEquals: next,
  Next: state,
});

/**
 * One machine for every project. It loops: the conductor names the models that are ready, and a
 * worker takes one bounded step on each. A conductor that keeps throwing fails the execution in a
 * task, where it can be redriven.
 */
export function stateMachineDefinition(settings: MachineSettings) {
  const conductor = action(settings.conductorArn, TIMEOUT_SECONDS.conductor);
  return {
    Comment:
      'Runs Tidemark models. Input: {"select": "orders", "start": "2026-03-01", "end": "2026-04-01"}',
    StartAt: 'Begin',
    States: {
      Begin: {
        ...conductor,
        Parameters: { 'input.$': '$', 'execution.$': '$$.Execution.Name' },
        Next: 'Route',
      },
      Route: {
        Type: 'Choice',
        Choices: [when('work', 'Models'), when('wait', 'Pause'), when('fail', 'Failed')],
        Default: 'Done',
      },
      Pause: { Type: 'Wait', SecondsPath: '$.waitSeconds', Next: 'Models' },
      Models: {
        Type: 'Map',
        ItemsPath: '$.items',
        MaxConcurrency: Math.min(settings.concurrency, CONCURRENCY_MAX),
        ItemProcessor: {
          StartAt: 'Work',
          States: {
            Work: {
              ...action(settings.workerArn, TIMEOUT_SECONDS.worker),
              Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: '$.error', Next: 'Crashed' }],
              End: true,
            },
            Crashed: {
              Type: 'Pass',
              Parameters: { 'model.$': '$.model', status: 'crashed', 'error.$': '$.error' },
              End: true,
            },
          },
        },
        ResultPath: '$.results',
        Next: 'Advance',
      },
      Advance: { ...conductor, Next: 'Route' },
      Failed: { Type: 'Fail', ErrorPath: '$.error', CausePath: '$.cause' },
      Done: { Type: 'Succeed' },
    },
  };
}
