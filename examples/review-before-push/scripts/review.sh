#!/usr/bin/env bash
# The reviewer is also an agent. The guard checks its commands, but it does not trigger any rules.
set -euo pipefail

verdict=$(git diff "$HOOKLINE_BASE" "$HOOKLINE_HEAD" |
  claude -p 'Review this diff for bugs. List any that must be fixed. If there are none, answer with only the word PASS.')
echo "$verdict"
[[ $verdict == PASS ]]
