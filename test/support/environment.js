/** For every process that a test runs in. */
export const TEST_ENVIRONMENT = {
  // Left to themselves, both SDKs call cloud metadata addresses as they load.
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  // DuckDB takes its count of threads from this. On tables this small, more than one only cost CPU.
  SLURM_CPUS_ON_NODE: '1',
};
