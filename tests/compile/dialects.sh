# shellcheck shell=bash
# The ways in which users compile the public headers.

# for_each_dialect TEST gcc|clang SOURCE_FOLDER FUNCTION
# Calls the function with each compiler command line as its arguments.
for_each_dialect() {
    local c=$2 cxx
    cxx=$([[ $c == gcc ]] && echo g++ || echo clang++)
    need_commands "$1" "$c" "$cxx"
    local flags=(-I "$3/include" -Wall -Wextra -Wconversion -Wundef -pedantic -Werror)
    "$4" "$c" -x c -std=c11 -Wstrict-prototypes "${flags[@]}"
    "$4" "$cxx" -x c++ -std=c++11 "${flags[@]}"
    "$4" "$cxx" -x c++ -std=c++17 "${flags[@]}"
}
