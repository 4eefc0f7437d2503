#!/bin/sh
# Puts your own build of the native program on PATH, if its digest is the one that you recorded.
set -eu
bin="$RUNNER_TEMP/bin"
mkdir -p "$bin"
curl --fail --silent --show-error --location --output "$bin/agentkit" "${AGENTKIT_URL:?set this repository variable}"
echo "${AGENTKIT_SHA256:?set this repository variable}  $bin/agentkit" | sha256sum --check --quiet
chmod +x "$bin/agentkit"
echo "$bin" >> "$GITHUB_PATH"
