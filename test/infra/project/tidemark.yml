name: port
pipelines:
  berths: { select: berths, when: ships, deadline: 26h }
  nightly: { select: berths, cron: '30 2 * * 1-5', timezone: Europe/Oslo }
  audit: { select: berths, cron: '@weekly', verify: true }
environments:
  # Every option.
  prod:
    aws:
      account: '210987654321'
      region: eu-north-1
      log_retention_days: 30
      tags: { team: data, cost-centre: '41' }
      permissions_boundary: platform/workloads
      secret_keys: arn:aws:kms:eu-north-1:210987654321:key/of-secrets
      senders: ['111122223333']
      vpc: { subnets: [subnet-0a1b2c3d], security_groups: [sg-0a1b2c3d] }
    snowflake:
      {
        account: a,
        user: U,
        database: PORT,
        schema: MARTS,
        secret: port/key,
        private_key_path: u.p8,
      }
    alerts:
      email: ops@example.com
      runbook: https://example.com/runbook
      key: arn:aws:kms:eu-north-1:210987654321:key/of-alerts
    ingestion:
      - { kind: glue, job: load-ships, assets: ships }
      - { kind: s3, bucket: dock, key: '*/_DONE', assets: ships }
      - { kind: appflow, flow: fleet, assets: ships }
      - { kind: dms, task: Q7SHIPS, assets: ships }
      - { kind: step_functions, state_machine: load-ships, assets: ships }
      - { kind: snowpipe, pipe: port.raw.ships, assets: ships }
      - { kind: fivetran, connector: anchor, secret: hooks/fivetran, assets: ships }
      - { kind: airbyte, connection: c-41, secret: hooks/airbyte, assets: ships }
      - { kind: openlineage, secret: hooks/lineage }
  # None.
  staging:
    aws: { account: '210987654321', region: eu-north-1 }
    snowflake: { account: a, user: U, database: PORT_STAGING, schema: MARTS }
