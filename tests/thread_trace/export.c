/* prof export --to att. */
#include "stores.h"
#include "support/random.h"

#include <prof/analysis.h>
#include <stdlib.h>
#include <string.h>

#define PIECE(...) ((prof_thread_trace){__VA_ARGS__})
#define EXPORT(...) PROF("export", "--to", "att", "-o", scratch_path("out"), __VA_ARGS__)

/* Each file but the index, as "name=contents". */
static const char *exported(void)
{
    const char *line = "cd \"$0\" && find * -type f ! -name index.json | LC_ALL=C sort |"
                       " while read -r f; do echo \"$f=$(cat \"$f\")\"; done";
    return output_of(RUN("bash", "-c", line, scratch_path("out")));
}

static const char *in_index(const char *filter)
{
    return jq(output_of(RUN("cat", scratch_path("out/index.json"))), filter);
}

static void put_image_piece(prof_writer *writer, uint32_t id, uint64_t offset, const char *text)
{
    PUT(writer, prof_code_image, PROF_KIND_CODE_IMAGE, 1, .code_object = id, .offset = offset,
        .total_bytes = 6, .data = text, .bytes = strlen(text));
}

static void put_two_dispatches(prof_writer *writer)
{
    const prof_thread_trace first = {
        .time_ns = 1000, .dispatch = 5, .total_bytes = 4, .region = "solve"};
    prof_thread_trace second = first;
    second.shader_engine = 3;
    put_piece(writer, first, "ab");
    put_piece(writer, second, "AB");
    second.offset = 2;
    put_piece(writer, second, "CD");
    put_piece(
        writer,
        PIECE(.header.thread = 2, .header.agent = 2, .time_ns = 3000, .dispatch = 6, .kernel = 2),
        "xyz");
    put_piece(writer, PIECE(.time_ns = 2500, .dispatch = 5, .offset = 2, .total_bytes = 4), "cd");
    put_image(writer, 7, "seven", 5);
    put_image(writer, 8, "eight", 5);
    close_part(writer);
}

Test(export, names_files_as_the_viewer_reads_them)
{
    put_two_dispatches(open_gpu_part(-1));
    const struct outcome outcome = EXPORT(the_store());
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.err, "");
    ASSERT_TEXT(exported(), "101_1_shader_engine_0_5.att=abcd\n"
                            "101_1_shader_engine_3_5.att=ABCD\n"
                            "101_2_shader_engine_0_6.att=xyz\n"
                            "101_gfx90a_code_object_id_7.out=seven\n"
                            "101_gpu_code_object_id_8.out=eight\n");
    ASSERT_TEXT(in_index(".[] | select(.shader_engine == 3)"),
                "{\"file\":\"101_1_shader_engine_3_5.att\",\"kernel\":\"plain\",\"region\":"
                "\"solve\",\"rank\":null,\"agent_name\":\"gpu0\",\"agent\":1,\"dispatch\":5,"
                "\"shader_engine\":3,\"time_ns\":1000,\"bytes\":4,\"total_bytes\":4,"
                "\"code_object_file\":\"101_gfx90a_code_object_id_7.out\"}");
    ASSERT_TEXT(in_index("length"), "3");
}

Test(export, gives_each_part_a_folder_unless_one_is_selected)
{
    close_part(open_gpu_part(0));
    for (int rank = 1; rank <= 2; rank++) {
        prof_writer *writer = open_gpu_part(rank);
        put_image(writer, 7, rank == 1 ? "one" : "two", 3);
        put_piece(writer, PIECE(.dispatch = 5), rank == 1 ? "a" : "b");
        close_part(writer);
    }
    assert_exit_status(EXPORT(the_store()), 0);
    ASSERT_TEXT(exported(), "rank-1-part-1/102_1_shader_engine_0_5.att=a\n"
                            "rank-1-part-1/102_gfx90a_code_object_id_7.out=one\n"
                            "rank-2-part-2/103_1_shader_engine_0_5.att=b\n"
                            "rank-2-part-2/103_gfx90a_code_object_id_7.out=two\n");
    ASSERT_TEXT(in_index(".[1] | \"\\(.rank) \\(.file)\""),
                "2 rank-2-part-2/103_1_shader_engine_0_5.att");

    assert_exit_status(EXPORT("--rank", "2", the_store()), 0);
    ASSERT_TEXT(exported(), "103_1_shader_engine_0_5.att=b\n"
                            "103_gfx90a_code_object_id_7.out=two\n");
}

Test(export, filters_take_whole_traces_and_keep_the_code)
{
    put_two_dispatches(open_gpu_part(-1));
    assert_exit_status(EXPORT("--from", "500ns", "--until", "2us", the_store()), 0);
    ASSERT_TEXT(in_index("map(\"\\(.dispatch) \\(.bytes)\") | join(\", \")"), "5 4, 5 4");
    ASSERT_CONTAINS(exported(), "code_object_id_7.out=seven\n");

    assert_exit_status(EXPORT("--thread", "worker", the_store()), 0);
    ASSERT_TEXT(in_index("map(.kernel) | join(\", \")"), "other");
}

Test(export, tells_of_missing_pieces)
{
    prof_writer *writer = open_gpu_part(-1);
    put_piece(writer, PIECE(.dispatch = 1, .total_bytes = 6), "ab");
    put_piece(writer, PIECE(.dispatch = 1, .total_bytes = 6, .offset = 4), "ef");
    put_piece(writer, PIECE(.dispatch = 2, .total_bytes = 4, .offset = 2), "cd");
    put_piece(writer, PIECE(.dispatch = 3, .kernel = 2), "whole");
    /* The second copy of one image fills the gap of the first. */
    put_image_piece(writer, 7, 0, "12");
    put_image_piece(writer, 7, 4, "56");
    put_image_piece(writer, 7, 0, "123");
    put_image_piece(writer, 7, 3, "456");
    put_image_piece(writer, 7, 0, "123456");
    put_image_piece(writer, 8, 0, "12345");
    close_part(writer);

    const struct outcome outcome = EXPORT(the_store());
    assert_exit_status(outcome, 0);
    ASSERT_CONTAINS(outcome.err, "2 thread traces cut short");
    ASSERT_CONTAINS(outcome.err, "1 thread trace of a kernel whose code object the store lacks");
    ASSERT_TEXT(exported(), "101_1_shader_engine_0_1.att=ab\n"
                            "101_1_shader_engine_0_3.att=whole\n"
                            "101_gfx90a_code_object_id_7.out=123456\n");
    ASSERT_TEXT(in_index("map([.file != null, .bytes, .total_bytes, .code_object_file != null])"),
                "[[true,2,6,true],[false,0,4,true],[true,5,5,false]]");
}

Test(export, keeps_to_the_sizes_that_make_sense)
{
    prof_writer *writer = open_gpu_part(-1);
    put_piece(writer, PIECE(.dispatch = 1, .total_bytes = 2), "abcd");
    put_piece(writer, PIECE(.dispatch = 2, .total_bytes = UINT64_MAX), "ab");
    put_piece(writer, PIECE(.dispatch = 2, .total_bytes = UINT64_MAX, .offset = UINT64_MAX), "cd");
    put_piece(writer, PIECE(.dispatch = 2, .total_bytes = 4, .offset = 2), "ef");
    close_part(writer);
    assert_exit_status(EXPORT(the_store()), 0);
    ASSERT_TEXT(exported(), "101_1_shader_engine_0_1.att=ab\n101_1_shader_engine_0_2.att=ab\n");
}

Test(export, gives_any_bytes_back_through_the_library)
{
    static uint64_t words[100000];
    struct rng rng = {1};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = rng_next(&rng);
    prof_writer *writer = open_gpu_part(-1);
    put_image(writer, 7, words, sizeof words);
    put_piece(writer, PIECE(.dispatch = 1), "a");
    close_part(writer);

    prof_analysis *analysis = NULL;
    ASSERT_OK(prof_analysis_open(the_store(), NULL, &analysis));
    ASSERT_OK(prof_analysis_export(analysis, "att", scratch_path("out")));
    prof_analysis_close(analysis);
    size_t size = 0;
    char *bytes = read_file(only_match(scratch_path("out/*.out")), &size);
    ASSERT_EQ(size, sizeof words);
    ASSERT_EQ(memcmp(bytes, words, size), 0);
    free(bytes);
}

static void assert_refused(struct outcome outcome, const char *message)
{
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, message);
    ASSERT_EQ(path_exists(scratch_path("out")), false);
}

Test(export, says_why_there_is_nothing)
{
    make_solver_store();
    assert_refused(EXPORT(the_store()), "holds no thread traces; prof run --gpu-thread-trace");
    put_two_dispatches(open_gpu_part(-1));
    assert_refused(EXPORT("--from", "1s", the_store()), "no thread trace passes the filters");

    remove_tree(the_store());
    prof_writer *writer = open_part();
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_THREAD_TRACE, .count = 3);
    close_part(writer);
    assert_refused(EXPORT(the_store()), "summary mode keeps no thread traces");
    ASSERT_CONTAINS(TEXT_OF("report"), "3 thread trace records left out: summary mode");
}

Test(export, replaces_only_its_own_folder)
{
    put_two_dispatches(open_gpu_part(-1));
    assert_exit_status(EXPORT(the_store()), 0);
    write_file(scratch_path("out/job.out"), "mine", 4);
    assert_exit_status(EXPORT(the_store()), 1);
    ASSERT_CONTAINS(exported(), "job.out=mine");

    remove_tree(scratch_path("out/job.out"));
    remove_tree(scratch_path("out/index.json"));
    assert_exit_status(EXPORT(the_store()), 1);
}

Test(export, timelines_leave_the_pieces_out)
{
    prof_writer *writer = open_gpu_part(-1);
    put_region(writer, "main", 0, 0, 5000);
    put_two_dispatches(writer);
    ASSERT_TEXT(jq(TEXT_OF("export", "--to", "chrome", "-o", "-"),
                   "[.traceEvents[] | select(.ph != \"M\") | .name] | unique | join(\" \")"),
                "main");
}
