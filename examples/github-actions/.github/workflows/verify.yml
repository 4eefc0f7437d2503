# Runs the pull request's code. It has no signing key, and its token cannot write.
name: Verify

on: pull_request

permissions:
  contents: read

concurrency:
  group: verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  AGENTKIT_URL: ${{ vars.AGENTKIT_URL }}
  AGENTKIT_SHA256: ${{ vars.AGENTKIT_SHA256 }}

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          # No credential is kept, so Git LFS files cannot be fetched later.
          lfs: true
          persist-credentials: false

      - name: Install agentkit
        run: sh .github/install-agentkit.sh

      # Landlock would do, but on this kernel it cannot keep the commit's code from Docker's socket.
      - name: Install the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install the reviewer
        run: npm install --global @anthropic-ai/claude-code

      - name: Verify the commit
        env:
          BASE: origin/${{ github.base_ref }}
          TITLE: ${{ github.event.pull_request.title }}
          ANTHROPIC_API_KEY: ${{ secrets.REVIEWER_API_KEY }}
        run: |
          agentkit verify run --base "$BASE" --out "$RUNNER_TEMP/proof.zip" \
            --require "The change does this, and breaks nothing else: $TITLE"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: proof
          path: ${{ runner.temp }}/proof.zip
