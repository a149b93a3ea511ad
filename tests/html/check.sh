#!/usr/bin/env bash
# Usage: check.sh data|page|viewers PROF_COMMAND MAKE_STORE
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PROF_TEST_COMMAND=$(realpath "$2")
PROF_TEST_MAKER=$(realpath "$3")
export PROF_TEST_COMMAND PROF_TEST_MAKER
# shellcheck source=tests/support/script.sh
source "$here/../support/script.sh"

need_commands "html.$1" node
node -e 'require("node:test").before.name' 2>/dev/null || skip "html.$1" "Node.js is older than 18.8"
if [[ $1 != data ]]; then
    need_commands "html.$1" chromium
fi
if [[ $1 == viewers ]]; then
    need_commands html.viewers npm
    export PROF_TEST_VIEWERS=$PWD
    cp "$here"/viewers/package{,-lock}.json .
    npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --no-update-notifier ||
        skip html.viewers "npm cannot install speedscope and the trace engine"
fi
node "$here/$1.test.mjs"
