#!/usr/bin/env bash
# Usage: objects.sh SYMBOLS_LOOK_UP
# What a running program finds in a file, in its debug file, and in files that are no use.
look_up=$1
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
need_commands symbols.objects gcc nm objcopy dwz

# expect FILE ANSWER
expect() {
    "$look_up" "$PWD/$1" "$address" >answer
    diff <(echo "$2") answer
}

cat >app.c <<'END'
#include <stdio.h>
static int inner(FILE *file) { return fileno(file); }
int main(void) { return inner(stdin); }
END
gcc -g -Wl,--build-id app.c -o app
address=$(printf %x $((16#$(nm app | sed -n 's/ t inner$//p') + 1)))
expect app 'inner+1 app.c:2'

objcopy --only-keep-debug app kept
objcopy --strip-all app
expect app '?+0 ?:0'
cp kept app.debug
expect app 'inner+1 app.c:2'

cp kept twin
dwz -m "$PWD/shared" app.debug twin
expect app 'inner+1 app.c:2'

gcc -g -O1 -Wl,--build-id app.c -o app.debug
expect app '?+0 ?:0'
head -c 2000 kept >short
expect short '?+0 ?:0'
expect app.c '?+0 ?:0'
