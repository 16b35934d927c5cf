#!/usr/bin/env bash
# For a cloud session's set-up step, or a CI job: a machine that starts with neither hookline nor trust.
# Run it at the repository's root, before the agent starts. HOOKLINE_SOURCE is a wheel or a git URL for pip.
set -euo pipefail

python3 -m venv "$HOME/.hookline-venv"
"$HOME/.hookline-venv/bin/pip" install --quiet "${HOOKLINE_SOURCE:?name a wheel or a git URL}"

# This trusts the checkout's hookline.toml unread. Run it only on code that you would let run anyway.
"$HOME/.hookline-venv/bin/hookline" init --agent claude --agent codex --yes
