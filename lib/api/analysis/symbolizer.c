/* Names for the frames of samples. */
#include "api/analysis/analysis.h"

#include "api/recorder.h"
#include "base/isolation.h"

#include <stdlib.h>

int prof_symbolizer_create(prof_symbolizer **result)
{
    if (!result)
        return prof_analysis_result(prof_analysis_check(NULL, false, __func__));
    struct prof_symbols *symbols = prof_symbols_create();
    *result = symbols ? calloc(1, sizeof **result) : NULL;
    if (!*result) {
        prof_symbols_destroy(symbols);
        return prof_analysis_result(-ENOMEM);
    }
    const struct prof_recorder *recorder = prof_recorder();
    prof_symbols_isolate(symbols, PROF_RECORDER_HAS(recorder, run_apart) ? recorder->run_apart
                                                                         : prof_run_apart);
    (*result)->symbols = symbols;
    return 0;
}

void prof_symbolizer_destroy(prof_symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    prof_symbols_destroy(symbolizer->symbols);
    prof_stack_free(&symbolizer->stack);
    prof_list_free(&symbolizer->frames);
    free(symbolizer);
}

int prof_symbolizer_add_batch(prof_symbolizer *symbolizer, const prof_batch *batch)
{
    if (!symbolizer || !batch)
        return prof_analysis_result(prof_analysis_check(NULL, false, __func__));
    symbolizer->part = batch->part;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_MODULE &&
            prof_symbols_add_module(symbolizer->symbols, batch->part,
                                    (const prof_module_info *)record))
            return prof_analysis_result(-ENOMEM);
    }
    return 0;
}

int prof_symbolizer_resolve(prof_symbolizer *symbolizer, const prof_cpu_sample *sample,
                            const prof_stack_frame **frames, size_t *frame_count)
{
    if (!symbolizer || !sample || !frames || !frame_count)
        return prof_analysis_result(prof_analysis_check(NULL, false, __func__));
    if (sample->header.kind != PROF_KIND_CPU_SAMPLE)
        return prof_analysis_result(PROF_FAIL(EINVAL, "only a CPU sample has frames"));
    struct prof_stack *stack = &symbolizer->stack;
    if (prof_stack_resolve(stack, symbolizer->symbols, symbolizer->part, sample) ||
        !prof_list_reach(&symbolizer->frames, stack->locations.count - 1, sizeof **frames))
        return prof_analysis_result(-ENOMEM);

    prof_stack_frame *filled = symbolizer->frames.items;
    const uint32_t count = stack->locations.count;
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_location *at = prof_stack_at(stack, count - 1 - i);
        filled[i] =
            (prof_stack_frame){at->function, at->module, at->file, at->line, at->is_inlined};
    }
    *frames = filled;
    *frame_count = count;
    return 0;
}
