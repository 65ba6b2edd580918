#!/usr/bin/env bash
# Tries an installed or released binary as a new user would, in a scratch HOME.
# Needs Python and Node. Usage: .ci/smoke.sh PATH-TO-SQUEEZE
set -euo pipefail

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/bin" "$home/project"
installed=$(cd "$(dirname "$1")" && pwd)
cp "$(dirname "$0")/../testdata/logs/cargo-test-fail/input.log" "$home/project/test.log"
# The manual's snippets are tried as they stand there.
for pair in python:agent.py js:agent.mjs; do
    sed -n "/^\`\`\`${pair%:*}\$/,/^\`\`\`\$/{/^\`/d;p;}" "$(dirname "$0")/../docs/formats.md" >"$home/project/${pair#*:}"
done
ln -s "$(python3 -c 'import sys; print(sys.executable)')" "$home/bin/python3"
ln -s "$(node --print process.execPath)" "$home/bin/node"
cd "$home/project"

env -i HOME="$home" TMPDIR="$home" PATH="$installed:$home/bin:/usr/bin:/bin" SHELL=/bin/bash bash -euo pipefail <<'SCRIPT'
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
squeeze <test.log >filtered
grep -q 'test result: FAILED' filtered
test "$(wc -c <filtered)" -lt "$(wc -c <test.log)"
squeeze show | cmp - test.log

status=0
squeeze run -c 'cat test.log; exit 3' >wrapped || status=$?
test "$status" = 3
grep -q 'squeeze show' wrapped

echo 'log = open("test.log").read(); print(shorten(log), problems(log)[0]["path"], "has it")' >>agent.py
echo 'const log = (await import("node:fs")).readFileSync("test.log", "utf8");
console.log(shorten(log), problems(log)[0].path, "has it");' >>agent.mjs
python3 agent.py >from-python
node agent.mjs >from-node
for result in from-python from-node; do
    grep -q 'lines cut' "$result"
    grep -q 'src/shipping.rs has it' "$result"
done

squeeze init claude >/dev/null
prefix=$(sed -n 's/.*"CLAUDE_CODE_SHELL_PREFIX": *"\([^"]*\)".*/\1/p' ~/.claude/settings.json)
printf '#!/bin/sh\ncat test.log\n' >~/bin/cargo
chmod +x ~/bin/cargo
AI_AGENT=claude-code_agent "$prefix" "true && eval 'cargo test' < /dev/null && pwd -P >| $HOME/cwd" >agent 2>&1
grep -q 'squeeze show' agent
# The launcher hands over to the binary itself, and not to a package manager's script.
cmp "$prefix" "$(sed -n 's/.*"binary": *"\([^"]*\)".*/\1/p' "$prefix.json")"
squeeze doctor >report
test "$(grep -cE '^ok +(binary|claude) ' report)" = 2
squeeze init claude --undo >/dev/null
test ! -e ~/.claude/settings.json

squeeze man --dir man
test -s man/squeeze-run.1
squeeze completions bash | bash -n
SCRIPT
echo "$1 works."
