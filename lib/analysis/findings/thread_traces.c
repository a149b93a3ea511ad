/* Findings on thread traces that are incomplete, or could not be decoded. */
#include "analysis/findings/rules.h"

#define OR_EXPORT "; or write the traces out for AMD's viewer, with prof export --to att"

void prof_find_trace_faults(struct prof_findings *findings, const struct prof_trace_totals *totals)
{
    static const struct {
        const char *name;
        const char *what;
        const char *remedy;
    } faults[PROF_TRACE_FAULTS] = {
        [PROF_TRACE_INCOMPLETE] = {"incomplete", "cut short at a piece that the store lacks", NULL},
        [PROF_TRACE_WITHOUT_IMAGE] = {"no_code_object",
                                      "of a kernel whose code object the store lacks, "
                                      "so that the instructions are unknown",
                                      NULL},
        [PROF_TRACE_WITHOUT_DECODER] = {"no_decoder", "not decoded",
                                        "install rocprof-trace-decoder, and name its place in "
                                        "ROCM_PATH or LD_LIBRARY_PATH" OR_EXPORT},
        [PROF_TRACE_WITHOUT_DISASSEMBLER] = {"no_disassembler", "not decoded",
                                             "install ROCm's comgr, and name its place in "
                                             "ROCM_PATH or LD_LIBRARY_PATH" OR_EXPORT},
        [PROF_TRACE_WITHOUT_ROOM] = {"no_resources", "not decoded",
                                     "set TMPDIR to a folder with room, or select fewer traces"},
        [PROF_TRACE_UNKNOWN_CODE] = {"unknown_code", "with code that comgr cannot disassemble",
                                     "put the lib folder of the ROCm that ran the program in "
                                     "LD_LIBRARY_PATH"},
        [PROF_TRACE_UNDECODABLE] = {"undecodable", "left out, as the decoder failed", NULL},
        [PROF_TRACE_PARTLY_DECODED] = {"partly_decoded", "decoded with a warning", NULL},
    };
    for (enum prof_trace_fault fault = 0; fault < PROF_TRACE_FAULTS; fault++) {
        const struct prof_trace_fault_count *count = &totals->faults[fault];
        const struct prof_finding finding = {.kind = "thread_trace",
                                             .name = faults[fault].name,
                                             .count = count->traces,
                                             .remedy = faults[fault].remedy};
        if (count->traces)
            prof_findings_add(
                findings, finding, "%s %s%s%s", prof_say_amount(count->traces, "thread trace").text,
                faults[fault].what, count->detail ? ": " : "", count->detail ? count->detail : "");
    }
}
