#include "analysis/thread_trace/totals.h"

#include "base/arithmetic.h"

#include <errno.h>

int prof_trace_totals_add_kernel(struct prof_trace_totals *totals,
                                 const struct prof_traced_kernel *kernel)
{
    struct prof_traced_kernel *row =
        prof_keyed_obtain(&totals->kernels, (uintptr_t)kernel->kernel, sizeof *row);
    if (!row)
        return -ENOMEM;
    row->kernel = kernel->kernel;
    row->shader_engines |= kernel->shader_engines;
    prof_add_sums(&row->sums, &kernel->sums, sizeof row->sums);
    return 0;
}

int prof_trace_totals_add_instruction(struct prof_trace_totals *totals,
                                      const struct prof_traced_instruction *instruction)
{
    struct prof_traced_instruction *row =
        prof_keyed_match(&totals->instructions, &instruction->key, sizeof row->key, sizeof *row);
    if (!row)
        return -ENOMEM;
    prof_add_sums(&row->cycles, &instruction->cycles, sizeof row->cycles);
    prof_capped_add(&totals->latency, instruction->cycles.latency);
    return 0;
}

void prof_trace_totals_add_fault(struct prof_trace_totals *totals, enum prof_trace_fault fault,
                                 uint64_t traces, const char *detail)
{
    struct prof_trace_fault_count *count = &totals->faults[fault];
    if (!count->traces)
        count->detail = detail;
    count->traces += traces;
}

static const struct prof_packed_type kernel_type = {
    sizeof(struct prof_traced_kernel), .texts = {PROF_PACKED(struct prof_traced_kernel, kernel)}};
static const struct prof_packed_type instruction_type = {
    sizeof(struct prof_traced_instruction),
    .texts = {PROF_PACKED(struct prof_traced_instruction, key.function),
              PROF_PACKED(struct prof_traced_instruction, key.text),
              PROF_PACKED(struct prof_traced_instruction, key.file)}};

void prof_trace_totals_pack(const struct prof_trace_totals *totals, struct prof_bytes *bytes)
{
    prof_pack_items(bytes, NULL, &kernel_type, &totals->kernels.list);
    prof_pack_items(bytes, NULL, &instruction_type, &totals->instructions.list);
    for (enum prof_trace_fault fault = 0; fault < PROF_TRACE_FAULTS; fault++) {
        prof_bytes_put_varint(bytes, totals->faults[fault].traces);
        prof_pack_text(bytes, totals->faults[fault].detail);
    }
}

void prof_trace_totals_absorb(struct prof_trace_totals *totals, struct prof_unpacking *from)
{
    for (struct prof_traced_kernel other; prof_unpack_item(from, &kernel_type, &other);)
        prof_unpack_check(from, !prof_trace_totals_add_kernel(totals, &other));
    for (struct prof_traced_instruction other; prof_unpack_item(from, &instruction_type, &other);)
        prof_unpack_check(from, !prof_trace_totals_add_instruction(totals, &other));
    for (enum prof_trace_fault fault = 0; fault < PROF_TRACE_FAULTS; fault++) {
        const uint64_t traces = prof_unpack_number(from);
        prof_trace_totals_add_fault(totals, fault, traces, prof_unpack_text(from));
    }
}

void prof_trace_totals_free(struct prof_trace_totals *totals)
{
    prof_keyed_free(&totals->kernels);
    prof_keyed_free(&totals->instructions);
    *totals = (struct prof_trace_totals){0};
}
