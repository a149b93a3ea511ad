/* Thread traces in prof report. */
#include "stores.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PIECE(...) ((prof_thread_trace){__VA_ARGS__})
#define TRACES ROWS("thread_traces", ".name, .dispatches, .shader_engines, .traces, .bytes, .waves")
#define INSTRUCTIONS \
    ROWS("traced_instructions", ".name, .hits, .latency_cycles, .stall_cycles, .idle_cycles")

static void search_first(const char *folder)
{
    const char *path = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", path ? scratch_text("%s:%s", folder, path) : folder, 1);
}

static void need_disassembler(void)
{
    if (!KERNELS[0])
        cr_skip_test("needs libamd_comgr, and what tests/hsa builds its kernels with");
    search_first(STAND_IN_FOLDER);
}

static const char *shell(const char *line, const char *argument)
{
    return output_of(RUN("bash", "-c", line, argument));
}

static uint64_t address_of(const char *symbol)
{
    return strtoull(shell(LLVM_NM " " KERNELS ".co | grep -m1 \" $0$\"", symbol), NULL, 16);
}

static const char *wave(const char *symbol, unsigned instructions)
{
    return scratch_text("trace wave 7 %" PRIu64 " %u", address_of(symbol), instructions);
}

static prof_writer *open_part_with_code(int rank)
{
    size_t size = 0;
    char *bytes = read_file(KERNELS ".co", &size);
    prof_writer *writer = open_gpu_part(rank);
    put_image(writer, 7, bytes, size);
    free(bytes);
    return writer;
}

static void make_store_without_code(void)
{
    prof_writer *writer = open_gpu_part(-1);
    put_image(writer, 7, "not ELF", 7);
    put_piece(writer, PIECE(.dispatch = 1), "trace wave 7 256 2");
    put_piece(writer, PIECE(.dispatch = 1, .shader_engine = 2), "trace");
    put_piece(writer, PIECE(.dispatch = 2, .total_bytes = 9), "trace");
    put_piece(writer, PIECE(.dispatch = 3, .kernel = 2, .header.thread = 2), "trace wave 8 256 1");
    close_part(writer);
}

Test(report, lists_the_traces_without_a_decoder)
{
    unsetenv("ROCM_PATH");
    if (dlopen("librocprof-trace-decoder.so", RTLD_LAZY) ||
        path_exists("/opt/rocm/lib/librocprof-trace-decoder.so"))
        cr_skip_test("AMD's decoder is installed");
    make_store_without_code();
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, TRACES), "plain 2 2 3 28 null, other 1 1 1 18 null");
    ASSERT_TEXT(jq(json, FAULTS), "incomplete 1, no_code_object 1, no_decoder 4");
    ASSERT_TEXT(jq(json, "[.findings[].kind] | unique | join(\" \")"), "thread_trace");
    ASSERT_CONTAINS(jq(json, ".findings[2].message"), "librocprof-trace-decoder.so");
    ASSERT_CONTAINS(jq(json, ".findings[2].remedy"), "prof export --to att");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "worker"), TRACES), "other 1 1 1 18 null");
}

Test(report, finds_the_decoder_in_rocm_path_and_says_what_comgr_lacks)
{
    make_store_without_code();
    setenv("ROCM_PATH", STAND_IN_FOLDER "/..", 1);
    assert_exit_status(RUN("cp", STAND_IN_FOLDER "/librocprof-trace-decoder.so",
                           scratch_path("libamd_comgr.so.3")),
                       0);
    search_first(scratch_dir());
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FAULTS), "incomplete 1, no_code_object 1, no_disassembler 4");
    ASSERT_CONTAINS(jq(json, ".findings[2].message"), "libamd_comgr lacks amd_comgr_create_data");
}

Test(report, says_when_there_is_no_room_to_decode)
{
    make_store_without_code();
    search_first(STAND_IN_FOLDER);
    setenv("TMPDIR", scratch_path("absent"), 1);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FAULTS), "incomplete 1, no_code_object 1, no_resources 4");
    ASSERT_CONTAINS(jq(json, ".findings[2].message"), scratch_path("absent"));
}

Test(report, sums_the_cycles_of_each_instruction, .init = need_disassembler)
{
    prof_writer *writer = open_part_with_code(-1);
    put_piece(writer, PIECE(.dispatch = 1), wave("plain", 3));
    put_piece(writer, PIECE(.dispatch = 1, .shader_engine = 1), wave("plain", 1));
    put_piece(writer, PIECE(.dispatch = 2), "trace");
    close_part(writer);

    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FAULTS), "");
    ASSERT_TEXT(jq(json, ".thread_traces[].waves"), "2");
    ASSERT_TEXT(jq(json, ".traced_instructions |= sort_by(.offset) | " INSTRUCTIONS),
                "plain 2 20 2 4, plain 1 20 2 2, plain 1 30 3 2");
    ASSERT_TEXT(jq(json, ".traced_instructions[0] | .share * 70 | round"), "30");
    ASSERT_TEXT(
        scratch_text("%s\n", jq(json, ".traced_instructions | sort_by(.offset)[].instruction")),
        shell("sed -n '/^plain:/,$s/^\\t\\([a-z][^;]*[^; ]\\).*/\\1/p' \"$0\" | head -3",
              KERNELS ".s"));
    const uint64_t offset = strtoull(jq(json, ".traced_instructions[0].offset"), NULL, 10);
    if (PROF_HAVE_ELFUTILS)
        ASSERT_CONTAINS(shell(LLVM_ADDR2LINE " -e " KERNELS ".co $0",
                              scratch_text("%" PRIx64, address_of("plain") + offset)),
                        jq(json, ".traced_instructions[0] | \"\\(.file):\\(.line)\""));

    ASSERT_CONTAINS(TEXT_OF("report"), "latency%");
    ASSERT_EQ(count_of_text(TEXT_OF("report", "--format", "csv"), "\ntraced_instructions,plain,"),
              3);
    ASSERT_CONTAINS(TEXT_OF("report", "--format", "html"), "traced_instructions");
}

Test(report, names_code_by_its_own_function, .init = need_disassembler)
{
    prof_writer *writer = open_part_with_code(-1);
    put_piece(writer, PIECE(.dispatch = 1), wave("_ZN7physics6reduceE3job", 1));
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), ROWS("traced_instructions", ".name, .offset")),
                "physics::reduce(job) 0");
}

Test(report, keeps_the_cycles_of_unknown_code, .init = need_disassembler)
{
    make_store_without_code();
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FAULTS),
                "incomplete 1, no_code_object 1, unknown_code 1, partly_decoded 1");
    ASSERT_TEXT(jq(json, INSTRUCTIONS), "plain 2 30 3 4, other 1 10 1 2");
    ASSERT_TEXT(jq(json, ".traced_instructions[0] | [.offset, .instruction]"), "[null,null]");
    ASSERT_CONTAINS(jq(json, ".findings[2].message"), "kernels.co");
    ASSERT_CONTAINS(jq(json, ".findings[3].message"), "lost its way");
}

static void assert_survives(const char *bad, const char *message)
{
    prof_writer *writer = open_part_with_code(-1);
    put_piece(writer, PIECE(.dispatch = 1), wave("plain", 1));
    put_piece(writer, PIECE(.dispatch = 2), bad);
    put_piece(writer, PIECE(.dispatch = 3), wave("plain", 1));
    put_piece(writer, PIECE(.dispatch = 4), bad);
    close_part(writer);
    const struct outcome outcome = PROF("report", "--format", "json", the_store());
    ASSERT_TEXT(jq(output_of(outcome), FAULTS), "undecodable 2");
    ASSERT_TEXT(jq(outcome.out, INSTRUCTIONS), "plain 2 20 2 4");
    ASSERT_CONTAINS(outcome.out, message);
    ASSERT_EQ(count_of_text(outcome.err, "last words"), 0);
}

Test(report, goes_on_after_a_trace_that_is_refused, .init = need_disassembler)
{
    assert_survives("garbage", "not a trace");
}

Test(report, goes_on_after_a_crash, .init = need_disassembler)
{
    assert_survives(scratch_text("%s crash", wave("plain", 2)), "it crashed");
}

Test(report, goes_on_after_a_hang, .init = need_disassembler)
{
    assert_survives("trace hang", "it took too long");
}

Test(report, sums_over_ranks_alone_and_with_mpi, .init = need_disassembler)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_with_code(rank);
        put_piece(writer, PIECE(.dispatch = 1), wave("plain", 1));
        put_piece(writer, PIECE(.dispatch = 2), rank ? "trace crash" : "trace");
        close_part(writer);
    }
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, ROWS("thread_traces", ".dispatches, .waves")), "6 3");
    ASSERT_TEXT(jq(json, INSTRUCTIONS), "plain 3 30 3 6");
    ASSERT_TEXT(jq(json, FAULTS), "undecodable 2");
    if (!MPI_LAUNCHER[0])
        cr_skip_test("prof was built without MPI");
    ASSERT_TEXT(output_of(run_in_shell(". '" PROF_TESTS_DIR "/mpi/environment.sh'; "
                                       "TMPDIR=\"${1%/*}\" " MPI_LAUNCHER
                                       " -n 2 \"$0\" report --mpi -f json \"$1\"")),
                json);
}
