#!/usr/bin/env bash
# Builds the binary once, and packs it into target/dist as an archive, a wheel and npm packages.
# Each is installed outside the checkout and tried, so this machine has to be able to run TARGET.
# Needs maturin, wheel, Python 3.11 and npm. Usage: .ci/release.sh TARGET
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
dist=$PWD/target/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf "$dist"

wheel_options=(--release --target "$target" --out "$dist")
if [[ $target == *-linux-* ]]; then
    export RUSTFLAGS="-C target-feature=+crt-static"
    wheel_options+=(--compatibility manylinux2014)
fi
maturin build "${wheel_options[@]}"
if [[ $target == *-linux-* ]]; then
    # The binary is static, so it runs with musl too, which maturin does not allow for.
    wheel tags --remove --platform-tag "+musllinux_1_1_${target%%-*}" "$dist"/*.whl
    pip download --quiet --disable-pip-version-check --no-index --find-links "$dist" --dest "$scratch/alpine" \
        --only-binary :all: --platform "musllinux_1_1_${target%%-*}" squeeze-filters
fi
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check --no-index "$dist"/*.whl
binary=$scratch/venv/bin/squeeze
.ci/smoke.sh "$binary"

python3 npm/pack.py "$target" "$binary" "$dist"
npm install --global --prefix "$scratch/npm" --cache "$scratch/cache" --offline --no-audit --no-fund "$dist"/*.tgz
.ci/smoke.sh "$scratch/npm/bin/squeeze"
.ci/yarn.sh "$dist"

name=squeeze-$target
folder=$scratch/$name
mkdir -p "$folder/completions"
cp "$binary" README.md LICENSE-* "$folder"
"$binary" man --dir "$folder/man"
"$binary" completions bash >"$folder/completions/squeeze.bash"
"$binary" completions zsh >"$folder/completions/_squeeze"
"$binary" completions fish >"$folder/completions/squeeze.fish"
tar -czf "$dist/$name.tar.gz" -C "$scratch" "$name"
.ci/smoke.sh "$folder/squeeze"
