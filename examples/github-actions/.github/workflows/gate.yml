# GitHub takes this file from the default branch, so a pull request cannot edit it. It never runs that request's code.
name: Gate

on:
  workflow_run:
    workflows: [Verify]
    types: [completed]

permissions: {}

env:
  AGENTKIT_URL: ${{ vars.AGENTKIT_URL }}
  AGENTKIT_SHA256: ${{ vars.AGENTKIT_SHA256 }}
  # Both come from GitHub, and neither from the proof.
  COMMIT: ${{ github.event.workflow_run.head_sha }}
  BASE: origin/${{ github.event.repository.default_branch }}

jobs:
  sign:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion == 'success' &&
      github.event.workflow_run.head_repository.full_name == github.repository
    runs-on: ubuntu-latest
    # It holds the key, and admits only the default branch.
    environment: signing
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install agentkit
        run: sh .github/install-agentkit.sh

      - uses: actions/download-artifact@v5
        with:
          name: proof
          path: ${{ runner.temp }}/received
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - name: Doubt the proof
        run: |
          # A commit that edits the workflows could have made any proof that it liked.
          git diff --exit-code --name-only "$BASE...$COMMIT" -- .github agentkit.toml
          # It must be intact, a pass, about this commit and base, and hold the base's checks.
          agentkit proof attach "$RUNNER_TEMP/received/proof.zip"
          agentkit proof gate "$COMMIT" --base "$BASE" --allow-unsigned
          # The reviewer's own trace must show that it read the whole change.
          agentkit proof verify "$RUNNER_TEMP/received/proof.zip" --commit "$COMMIT" --allow-unsigned --json > "$RUNNER_TEMP/verdict.json"
          jq --exit-status .review_checked "$RUNNER_TEMP/verdict.json"

      - name: Sign it
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
        run: |
          umask 077
          trap 'rm -f "$RUNNER_TEMP/key"' EXIT
          printenv SIGNING_KEY > "$RUNNER_TEMP/key"
          agentkit proof sign "$RUNNER_TEMP/received/proof.zip" --key "$RUNNER_TEMP/key"

      - uses: actions/upload-artifact@v4
        with:
          name: proof
          path: ${{ runner.temp }}/received/proof.zip

  gate:
    needs: sign
    # It reports a failure too, which it shows from the unsigned proof.
    if: ${{ !cancelled() && github.event.workflow_run.event == 'pull_request' }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install agentkit
        run: sh .github/install-agentkit.sh

      - uses: actions/download-artifact@v5
        with:
          name: proof
          path: ${{ runner.temp }}/received
          run-id: ${{ needs.sign.result == 'success' && github.run_id || github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - name: Gate the merge
        id: gate
        run: |
          agentkit proof attach "$RUNNER_TEMP/received/proof.zip"
          agentkit proof gate "$COMMIT" --base "$BASE" --signers .github/allowed_signers

      - name: Report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          STATE: ${{ steps.gate.outcome == 'success' && 'success' || 'failure' }}
          PULL_REQUEST: ${{ github.event.workflow_run.pull_requests[0].number }}
        run: |
          run="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          gh api "repos/$GITHUB_REPOSITORY/statuses/$COMMIT" --silent -f state="$STATE" -f context=agentkit/proof -f target_url="$run"
          {
            printf '**Merge gate: %s** ([log](%s))\n\n' "$STATE" "$run"
            agentkit proof show "$RUNNER_TEMP/received/proof.zip" --markdown || echo "There is no readable proof."
          } > "$RUNNER_TEMP/comment.md"
          if [ -n "$PULL_REQUEST" ]; then
            gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file "$RUNNER_TEMP/comment.md"
          fi
