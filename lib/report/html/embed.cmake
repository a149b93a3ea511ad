# Usage: cmake -DPAGE=FILE -DSTYLES=FILES -DSCRIPTS=FILES -DOUTPUT=FILE -P embed.cmake
# Makes one page of the files, and writes it as the two C arrays of embedded_page.h.
cmake_minimum_required(VERSION 3.16)

function(join_files result)
    set(joined "")
    foreach(file IN LISTS ARGN)
        file(READ "${file}" text)
        string(APPEND joined "\n${text}")
    endforeach()
    # A browser hashes the text after it has done the same.
    string(REPLACE "\r\n" "\n" joined "${joined}")
    set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# The SHA-256 of a text in base 64, by which a Content-Security-Policy allows it.
function(policy_hash result text)
    set(digits "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
    string(SHA256 hash "${text}")
    set(encoded "")
    foreach(offset RANGE 0 63 3)
        string(SUBSTRING "${hash}00" ${offset} 3 twelve_bits)
        foreach(part ">> 6" "& 63")
            math(EXPR index "0x${twelve_bits} ${part}")
            string(SUBSTRING "${digits}" ${index} 1 digit)
            string(APPEND encoded "${digit}")
        endforeach()
    endforeach()
    string(SUBSTRING "${encoded}" 0 43 encoded)
    set(${result} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

function(append_array name text)
    # string(HEX) came with CMake 3.18.
    file(WRITE "${OUTPUT}.part" "${text}")
    file(READ "${OUTPUT}.part" bytes HEX)
    file(REMOVE "${OUTPUT}.part")
    string(REPEAT "." 32 line)
    string(REGEX REPLACE "(${line})" "\\1\n" bytes "${bytes}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
    set(source "${source}\nconst unsigned char ${name}[] = {\n${bytes}0};\n" PARENT_SCOPE)
endfunction()

join_files(STYLE ${STYLES})
join_files(SCRIPT ${SCRIPTS})
# The modules become one, so the names at their tops must differ.
string(REGEX REPLACE "\nimport [^;]*;" "" SCRIPT "${SCRIPT}")
string(REPLACE "\nexport " "\n" SCRIPT "${SCRIPT}")
policy_hash(STYLE_HASH "${STYLE}")
policy_hash(SCRIPT_HASH "${SCRIPT}")

file(READ "${PAGE}" page)
if(NOT page MATCHES "^(.*)@DATA@(.*)$")
    message(FATAL_ERROR "${PAGE} has no place for the data")
endif()
set(before "${CMAKE_MATCH_1}")
set(after "${CMAKE_MATCH_2}")
string(CONFIGURE "${before}" before @ONLY)
string(CONFIGURE "${after}" after @ONLY)

set(source "#include \"report/html/embedded_page.h\"\n")
append_array(prof_page_before_data "${before}")
append_array(prof_page_after_data "${after}")
file(WRITE "${OUTPUT}" "${source}")
