# The page is built into the command. Its scripts are joined in this order, and main.js runs them.
prof_glob(scripts page/*.js)
list(REMOVE_ITEM scripts page/main.js)
list(APPEND scripts page/main.js)
prof_glob(styles page/*.css)

set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_page.c")
add_custom_command(OUTPUT "${embedded}"
    COMMAND "${CMAKE_COMMAND}" -DPAGE=page/index.html "-DSTYLES=${styles}" "-DSCRIPTS=${scripts}"
        "-DOUTPUT=${embedded}" -P embed.cmake
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS embed.cmake page/index.html ${styles} ${scripts}
    COMMENT "Embedding the HTML report's page"
    VERBATIM)
add_library(prof_html_page OBJECT "${embedded}")
prof_use_internals(prof_html_page)

prof_glob(sources *.c)
target_sources(prof_cli PRIVATE ${sources})
target_link_libraries(prof_cli PRIVATE prof_html_page)
