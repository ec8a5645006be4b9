name: Migrations

on: pull_request

permissions:
  contents: read

concurrency:
  # A plan that is killed can leave the state locked, so a run is never cancelled.
  group: migrations-${{ github.event.pull_request.number }}
  cancel-in-progress: false

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - name: Check the snapshots
        shell: bash
        run: npx cdktf-migrate check --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

  verify:
    needs: check
    # A plan runs the pull request's code with your credentials, which a fork does not get.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - uses: hashicorp/setup-terraform@v4
        with:
          # The wrapper would copy each plan, secrets included, into the outputs of the step.
          terraform_wrapper: false
      - run: npm ci
      - name: Verify the plans
        shell: bash
        env:
          # Replace this with what your backend and providers need.
          TF_TOKEN_app_terraform_io: ${{ secrets.TF_API_TOKEN }}
        run: npx cdktf-migrate verify --format markdown | tee -a "$GITHUB_STEP_SUMMARY" "$RUNNER_TEMP/verify.md"
      - name: Comment on the pull request
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: |
          if [ -s "$RUNNER_TEMP/verify.md" ]; then
            gh pr comment "$PULL_REQUEST" --body-file "$RUNNER_TEMP/verify.md" --edit-last --create-if-none
          fi
