#!/usr/bin/env bash
# Usage: calls.sh SOURCE_FOLDER FILE_THAT_LISTS_OBJECTS
# No object file needs a symbol that a higher layer of lib/ defines.
# shellcheck source=tests/support/script.sh
source "$1/tests/support/script.sh"

layers="base model capture store session symbols sources api recorder"
layers+=" analysis export report api/analysis cli"

# Reads the paths of objects, in which the layer follows CMake's folder for the target.
list_upward_references() {
    xargs -d '\n' nm --extern-only --portability --print-file-name |
        sed -E 's,.*\.dir/((Debug|Rel[A-Za-z]*|MinSizeRel)/)?(\./)?,,' | awk -v layers="$layers" '
        BEGIN { for (i = split(layers, names); i; i--) height[names[i]] = i }
        $2 !~ /^prof_/ { next }
        { layer = substr($1, 1, index($1, "/") - 1) }
        $1 ~ /^api\/analysis\// { layer = "api/analysis" }
        !(layer in height) { print $1, "is in no layer" }
        $3 ~ /^[Uvw]$/ { needs[$1 " needs " $2] = layer; next }
        { home[$2] = layer }
        END {
            if (!("prof_session_create" in home))
                print "the objects of the library are missing"
            for (need in needs) {
                split(need, words)
                if (height[home[words[3]]] > height[needs[need]])
                    print need, "of", home[words[3]]
            }
        }' | sort -u
}

list_upward_references <"$2" >findings
[[ ! -s findings ]] || fail "the layers are broken:"$'\n'"$(cat findings)"

# The check itself finds what it is for.
mkdir -p bad.dir/{api,capture}
"$CC" -x c -c -o bad.dir/capture/up.o - <<<'void prof_session_create(void);
    void prof_up(void) { prof_session_create(); }'
"$CC" -x c -c -o bad.dir/api/down.o - <<<'void prof_up(void);
    void prof_session_create(void) { prof_up(); }'
find bad.dir -name '*.o' | list_upward_references >findings
diff - findings <<<'capture/up.o: needs prof_session_create of api'
