#include "analysis/thread_trace/decoding.h"

#include "analysis/thread_trace/code.h"
#include "base/error.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    /* CPU time, which does not depend on the machine's load. */
    SECONDS_FOR_A_TRACE = 20,
    BYTES_A_SECOND = 1 << 19,
    /* For a lock that another thread of the host held at the fork. */
    WALL_SECONDS_PER_CPU_SECOND = 30
};

struct hit {
    struct prof_decoder_pc pc;
    struct prof_instruction_cycles cycles;
};

/* One call of the decoder. */
struct parse {
    const struct prof_decoder *decoder;
    struct prof_traced_code *code;
    uint8_t *data;
    uint64_t size;
    struct prof_keyed_list hits;
    uint64_t waves;
    const char *warning;
};

static void *allocated(void *memory)
{
    if (!memory)
        _exit(1);
    return memory;
}

static uint64_t give_trace(uint8_t **data, uint64_t *size, void *user)
{
    struct parse *parse = user;
    *data = parse->data;
    *size = parse->size;
    parse->size = 0;
    return *size;
}

static int give_instruction(char *text, uint64_t *code_bytes, uint64_t *length,
                            struct prof_decoder_pc pc, void *user)
{
    const char *found = prof_traced_code_disassemble(((struct parse *)user)->code, pc, code_bytes);
    if (!found)
        return PROF_DECODER_INVALID_ARGUMENT;
    const uint64_t room = *length;
    *length = strlen(found);
    if (*length > room)
        return PROF_DECODER_OUT_OF_RESOURCES;
    memcpy(text, found, *length);
    return PROF_DECODER_SUCCESS;
}

static uint64_t cycles_of(int64_t cycles)
{
    return cycles > 0 ? (uint64_t)cycles : 0;
}

static void add_wave(struct parse *parse, const struct prof_decoder_wave *wave)
{
    parse->waves++;
    uint64_t done = cycles_of(wave->begin_time);
    for (uint64_t i = 0; i < wave->instruction_count; i++) {
        const struct prof_decoder_instruction *instruction = &wave->instructions[i];
        const uint64_t time = cycles_of(instruction->time);
        const struct prof_instruction_cycles cycles = {
            .hits = 1,
            .latency = cycles_of(instruction->duration),
            .stall = instruction->stall,
            .idle = prof_floored_difference(time, done),
        };
        struct hit *hit = allocated(
            prof_keyed_match(&parse->hits, &instruction->pc, sizeof hit->pc, sizeof *hit));
        prof_add_sums(&hit->cycles, &cycles, sizeof cycles);
        done = prof_greater(done, time + cycles.latency);
    }
}

static int take_records(int record, void *items, uint64_t count, void *user)
{
    struct parse *parse = user;
    for (uint64_t i = 0; record == PROF_DECODER_WAVES && i < count; i++)
        add_wave(parse, (const struct prof_decoder_wave *)items + i);
    if (record == PROF_DECODER_WARNINGS && count && !parse->warning)
        parse->warning = parse->decoder->get_info_string(*(const int *)items);
    return PROF_DECODER_SUCCESS;
}

static int add_hits(const struct parse *parse, const char *kernel, struct prof_trace_totals *totals)
{
    const struct hit *hits = parse->hits.list.items;
    int err = 0;
    for (uint32_t i = 0; i < parse->hits.list.count && !err; i++) {
        struct prof_traced_instruction row = {prof_traced_code_describe(parse->code, hits[i].pc),
                                              hits[i].cycles};
        if (!row.key.function)
            row.key.function = kernel;
        err = prof_trace_totals_add_instruction(totals, &row);
    }
    const struct prof_traced_kernel row = {kernel,
                                           .sums = {.decoded_traces = 1, .waves = parse->waves}};
    return err ? err : prof_trace_totals_add_kernel(totals, &row);
}

static void decode(const struct prof_decoder *decoder, struct prof_traced_code *code,
                   const struct prof_stored_trace *trace, struct prof_trace_totals *totals)
{
    struct parse parse = {decoder, code, code->contents + trace->file.place,
                          .size = trace->file.bytes};
    code->unknown_code = NULL;
    const int status = decoder->parse_data(give_trace, take_records, give_instruction, &parse);
    if (status)
        prof_trace_totals_add_fault(totals, PROF_TRACE_UNDECODABLE, 1,
                                    decoder->get_status_string(status));
    else if (add_hits(&parse, trace->kernel, totals))
        _exit(1);
    else if (code->unknown_code)
        prof_trace_totals_add_fault(totals, PROF_TRACE_UNKNOWN_CODE, 1, code->unknown_code);
    else if (parse.warning)
        prof_trace_totals_add_fault(totals, PROF_TRACE_PARTLY_DECODED, 1, parse.warning);
    prof_keyed_free(&parse.hits);
}

static void limit_time(uint64_t bytes)
{
    const time_t seconds = (time_t)(SECONDS_FOR_A_TRACE + bytes / BYTES_A_SECOND);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value.tv_sec = seconds * WALL_SECONDS_PER_CPU_SECOND}, NULL);
}

static void skip_exit_handlers(void)
{
    _exit(1);
}

/* A crash here is an expected outcome: it runs no handler of the host's, and leaves no core. */
static void detach_from_host(int output)
{
    for (int number = 1; number < NSIG; number++) {
        const bool is_timer = number == SIGPROF || number == SIGALRM;
        if (signal(number, SIG_DFL) == SIG_IGN && !is_timer)
            signal(number, SIG_IGN);
    }
    /* LLVM calls exit() on a fatal error. */
    atexit(skip_exit_handlers);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (int standard = STDOUT_FILENO; nowhere >= 0 && standard <= STDERR_FILENO; standard++)
        if (standard != output)
            dup2(nowhere, standard);
}

static void send_totals(FILE *output, const struct prof_trace_totals *totals)
{
    struct prof_bytes packed = {0};
    prof_trace_totals_pack(totals, &packed);
    if (packed.failed || !fwrite(&(uint64_t){packed.size}, sizeof(uint64_t), 1, output) ||
        !fwrite(packed.data, packed.size, 1, output) || fflush(output))
        _exit(1);
    prof_bytes_free(&packed);
}

void prof_decode_and_exit(const struct prof_decoding *decoding, uint32_t first, int output)
{
    const struct prof_trace_files *files = decoding->files;
    struct prof_traced_code code = {
        files, .contents = mmap(NULL, files->bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_NORESERVE, decoding->contents, 0)};
    const int map_error = code.contents == MAP_FAILED ? errno : 0;
    detach_from_host(output);
    limit_time(0);
    FILE *stream = allocated(fdopen(output, "w"));
    const int err =
        map_error ? PROF_FAIL_SYSTEM(map_error, "cannot map them") : prof_comgr_load(&code.comgr);
    for (uint32_t i = first; i < files->traces.count; i++) {
        const struct prof_stored_trace *trace = prof_trace_files_at(files, i);
        struct prof_trace_totals totals = {0};
        limit_time(trace->file.bytes);
        if (err)
            prof_trace_totals_add_fault(
                &totals, map_error ? PROF_TRACE_WITHOUT_ROOM : PROF_TRACE_WITHOUT_DISASSEMBLER, 1,
                prof_last_error());
        else if (trace->file.bytes)
            decode(&decoding->decoder, &code, trace, &totals);
        send_totals(stream, &totals);
        prof_trace_totals_free(&totals);
    }
    _exit(0);
}
