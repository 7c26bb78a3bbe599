export const WORKFLOW_FILE = '.github/workflows/tidemark.yml';

/** Tries each pull request on clones of production's tables, comments the diff, and drops the branch when it closes. */
export const WORKFLOW = `# See node_modules/tidemark/docs/shipping.md. It runs once the repository has:
#   the variable TIDEMARK_AWS_ROLE  a role that can read prod's stack and state table
#   the variable TIDEMARK_AWS_REGION
#   the secret TIDEMARK_PRIVATE_KEY the key of the Snowflake user of the environment ci
name: tidemark

on:
  pull_request:
    types: [opened, synchronize, reopened, closed]

# One job at a time builds in a pull request's schema.
concurrency: tidemark-\${{ github.event.number }}

permissions:
  contents: read
  id-token: write
  pull-requests: write

jobs:
  branch:
    # A fork's pull request gets no secrets.
    if: vars.TIDEMARK_AWS_ROLE != '' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      SCHEMA: pr_\${{ github.event.number }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - name: Write the key
        env:
          KEY: \${{ secrets.TIDEMARK_PRIVATE_KEY }}
        run: umask 077 && printf '%s\\n' "$KEY" > ~/tidemark-ci.p8
      - name: Drop what an earlier push built
        run: npx tidemark drop --env ci --schema "$SCHEMA"
      - if: github.event.action != 'closed'
        uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: \${{ vars.TIDEMARK_AWS_ROLE }}
          aws-region: \${{ vars.TIDEMARK_AWS_REGION }}
      - if: github.event.action != 'closed'
        name: Build what changed, on clones of production
        run: |
          npx tidemark run --env ci --schema "$SCHEMA" --defer prod --select state:modified+ --clone
          npx tidemark plan --env ci --schema "$SCHEMA" --defer prod --select state:modified+ --apply
      - if: github.event.action != 'closed'
        name: Comment the diff
        env:
          GH_TOKEN: \${{ github.token }}
          NUMBER: \${{ github.event.number }}
        # Without --no-samples, everyone who can read the pull request sees rows of production.
        run: |
          npx tidemark diff --env ci --schema "$SCHEMA" --against prod --format markdown --no-samples > "$RUNNER_TEMP/diff.md"
          gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
`;
