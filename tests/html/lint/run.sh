#!/usr/bin/env bash
# Usage: tests/html/lint/run.sh [FOLDER]
# Checks the types of the HTML report's scripts, and the lint and format of them and their tests.
# The tools are installed in FOLDER, by default build/html-lint.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../../..")
tools=$(realpath -m "${1:-$root/build/html-lint}")
cd "$root"

# Some builds of Node.js bring an npm of their own, and conflict with Debian's.
if ! command -v npm >/dev/null; then
    # shellcheck source=cmake/packages.sh
    source cmake/packages.sh
    install_packages <(echo npm)
fi

mkdir -p "$tools"
if ! cmp -s "$here/package-lock.json" "$tools/installed.json"; then
    cp "$here"/package{,-lock}.json "$tools"
    (cd "$tools" && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier)
    cp "$here/package-lock.json" "$tools/installed.json"
fi
cp "$here/eslint.config.js" "$tools"

"$tools/node_modules/.bin/tsc" --project lib/report/html
"$tools/node_modules/.bin/eslint" --config "$tools/eslint.config.js" --max-warnings 0 \
    lib/report/html/page tests/html
"$tools/node_modules/.bin/prettier" --check --log-level warn --print-width 100 --tab-width 4 \
    'lib/report/html/page/*.{js,ts,css}' 'tests/html/**/*.{js,mjs}'
