#!/usr/bin/env bash
# Use this in a CI job, or in the setup step of a cloud session. Those machines start without hookline and without trust.
# Run it in the repository's root, before the agent starts. Set HOOKLINE_SOURCE to a wheel or a git URL for pip.
set -euo pipefail

python3 -m venv "$HOME/.hookline-venv"
"$HOME/.hookline-venv/bin/pip" install --quiet "${HOOKLINE_SOURCE:?name a wheel or a git URL}"

# This trusts the checkout's hookline.toml without any review. Run it only on code that you trust.
"$HOME/.hookline-venv/bin/hookline" init --agent claude --agent codex --yes
