#!/usr/bin/env bash
# Tries an installed or released binary as a new user would, in a scratch HOME.
# Usage: .ci/smoke.sh PATH-TO-SQUEEZE
set -euo pipefail

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/bin" "$home/project"
cp "$1" "$home/bin/squeeze"
cp "$(dirname "$0")/../testdata/logs/cargo-test-fail/input.log" "$home/project/test.log"
cd "$home/project"

env -i HOME="$home" TMPDIR="$home" PATH="$home/bin:/usr/bin:/bin" SHELL=/bin/bash bash -euxo pipefail <<'SCRIPT'
squeeze <test.log >filtered
grep -q 'test result: FAILED' filtered
test "$(wc -c <filtered)" -lt "$(wc -c <test.log)"
squeeze show | cmp - test.log

status=0
squeeze run -c 'cat test.log; exit 3' >wrapped || status=$?
test "$status" = 3
grep -q 'squeeze show' wrapped

squeeze init claude
prefix=$(sed -n 's/.*"CLAUDE_CODE_SHELL_PREFIX": *"\([^"]*\)".*/\1/p' ~/.claude/settings.json)
printf '#!/bin/sh\ncat test.log\n' >~/bin/cargo
chmod +x ~/bin/cargo
AI_AGENT=claude-code_agent "$prefix" "true && eval 'cargo test' < /dev/null && pwd -P >| $HOME/cwd" >agent 2>&1
grep -q 'squeeze show' agent
squeeze init claude --undo
test ! -e ~/.claude/settings.json

squeeze man --dir man
test -s man/squeeze-run.1
squeeze completions bash | bash -n
SCRIPT
echo "The binary works."
