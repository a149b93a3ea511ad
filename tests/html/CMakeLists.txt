prof_add_test_suite(overview LIBRARIES prof_analysis)

add_executable(html_make_store programs/make_store.c)
target_link_libraries(html_make_store PRIVATE prof_test_support)

# `data` reads what the page holds, and `page` uses it in Chromium. `viewers` is about other
# people's pages, which read the Chrome export.
foreach(test data page viewers)
    prof_add_test(html.${test} LABELS html COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${test}
        $<TARGET_FILE:prof_cli> $<TARGET_FILE:html_make_store>)
endforeach()
