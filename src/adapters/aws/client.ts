/** The SDK's own default is to wait for ever, which would outlast a Lambda. */
export const clientSettings = (region?: string, requestTimeout = 10_000) => ({
  ...(region === undefined ? {} : { region }),
  maxAttempts: 5,
  requestHandler: { connectionTimeout: 3000, requestTimeout, throwOnRequestTimeout: true },
});

/** By name, since a bundle may hold two copies of an exception class. */
export const isNamed = (error: unknown, ...names: string[]): boolean =>
  error instanceof Error && names.includes(error.name);
