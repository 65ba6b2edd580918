#!/usr/bin/env bash
# Builds, tries and packs target/dist/squeeze-TARGET.tar.gz, on a machine that can run TARGET.
# Usage: .ci/release.sh TARGET
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
name=squeeze-$target
folder=target/dist/$name

if [[ $target == *-linux-* ]]; then
    export RUSTFLAGS="-C target-feature=+crt-static"
fi
cargo build --locked --release --target "$target"

rm -rf "$folder"
mkdir -p "$folder/completions"
cp "target/$target/release/squeeze" README.md LICENSE-* "$folder"
.ci/smoke.sh "$folder/squeeze"
"$folder/squeeze" man --dir "$folder/man"
"$folder/squeeze" completions bash >"$folder/completions/squeeze.bash"
"$folder/squeeze" completions zsh >"$folder/completions/_squeeze"
"$folder/squeeze" completions fish >"$folder/completions/squeeze.fish"
tar -czf "$folder.tar.gz" -C target/dist "$name"
