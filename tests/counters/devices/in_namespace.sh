#!/usr/bin/env bash
# Usage: in_namespace.sh PROGRAM ARGUMENT...
# Lets the program mount without being root. Where that is refused, it runs as it is, and each of
# its tests that cannot mount is skipped.
if unshare --map-root-user --mount true 2>/dev/null; then
    exec unshare --map-root-user --mount "$@"
fi
exec "$@"
