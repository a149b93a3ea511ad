prof_glob(sources *.c)
list(REMOVE_ITEM sources sqlite_table.c)
add_library(bench_support STATIC ${sources})
target_include_directories(bench_support PUBLIC "${PROJECT_SOURCE_DIR}/bench")
target_compile_definitions(bench_support PUBLIC _GNU_SOURCE BENCH_HAVE_SQLITE=${BENCH_HAVE_SQLITE})
target_link_libraries(bench_support PUBLIC prof pthread m)

# Apart, so that only the programs that use SQLite need it to run.
if(BENCH_HAVE_SQLITE)
    add_library(bench_sqlite STATIC sqlite_table.c)
    target_link_libraries(bench_sqlite PRIVATE bench_support SQLite::SQLite3)
endif()
