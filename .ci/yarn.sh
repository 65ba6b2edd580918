#!/usr/bin/env bash
# Installs the npm packages with Yarn 4, in each of its layouts, and runs squeeze through it.
# Usage: .ci/yarn.sh FOLDER-OF-PACKAGES
set -euo pipefail

dist=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
npm install --prefix "$scratch/yarn" --silent --no-audit --no-fund @yarnpkg/cli-dist@4.19.0
export PATH=$scratch/yarn/node_modules/.bin:$PATH
export YARN_ENABLE_NETWORK=0 YARN_ENABLE_TELEMETRY=0 YARN_ENABLE_IMMUTABLE_INSTALLS=0 YARN_GLOBAL_FOLDER=$scratch/global

front=("$dist"/squeeze-filters-[0-9]*.tgz)
binary=("$dist"/squeeze-filters-[a-z]*.tgz)
for layout in pnp node-modules pnpm; do
    mkdir "$scratch/$layout"
    cd "$scratch/$layout"
    echo '{}' >package.json
    npm pkg set "dependencies.squeeze-filters=file:${front[0]}"
    # Yarn resolves the package of every platform, and only one is at hand.
    for platform in {linux,darwin}-{x64,arm64}; do
        npm pkg set "resolutions.squeeze-filters-$platform=file:${binary[0]}"
    done
    export YARN_NODE_LINKER=$layout
    yarn install >/dev/null
    test "$(yarn squeeze run --no-save echo works)" = works
done
echo "Yarn works."
