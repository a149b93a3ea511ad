#include "sources/gpu/selection.h"

/* Dispatches must be counted while any session has a filter, even if another wants them all. */
static void update_wanted(struct prof_gpu_selection *selection)
{
    uint32_t wanted = selection->sessions ? PROF_GPU_TRACE | PROF_GPU_EVERY_DISPATCH : 0;
    for (const struct prof_gpu_options *session = selection->sessions; session;
         session = session->next) {
        if (session->traces_api)
            wanted |= PROF_GPU_TRACE_API;
        if (session->samples_pcs || session->counters || session->traces_threads)
            wanted |= PROF_GPU_UNIQUE_IDS;
        if (!prof_gpu_filter_passes_all(&session->filter))
            wanted &= ~(uint32_t)PROF_GPU_EVERY_DISPATCH;
    }
    selection->generation++;
    atomic_store(&selection->wanted, wanted);
}

void prof_gpu_selection_add(struct prof_gpu_selection *selection, struct prof_gpu_options *options)
{
    prof_lock(&selection->mutex);
    options->dispatch_count = 0;
    options->next = selection->sessions;
    selection->sessions = options;
    update_wanted(selection);
    prof_unlock(&selection->mutex);
}

void prof_gpu_selection_remove(struct prof_gpu_selection *selection,
                               struct prof_gpu_options *options)
{
    prof_lock(&selection->mutex);
    struct prof_gpu_options **link = &selection->sessions;
    while (*link && *link != options)
        link = &(*link)->next;
    if (*link)
        *link = options->next;
    update_wanted(selection);
    prof_unlock(&selection->mutex);
}

bool prof_gpu_select(struct prof_gpu_selection *selection, const char *name,
                     const char *mangled_name, struct prof_gpu_verdict *verdict)
{
    if (prof_gpu_wants(selection, PROF_GPU_EVERY_DISPATCH))
        return true;
    prof_lock(&selection->mutex);
    bool is_known = verdict && verdict->generation == selection->generation;
    bool is_selected = false;
    uint64_t passed = 0;
    uint64_t bit = 1;
    for (struct prof_gpu_options *session = selection->sessions; session;
         session = session->next, bit <<= 1) {
        if (is_known && bit ? !(verdict->passed & bit)
                            : !prof_gpu_filter_passes_name(&session->filter, name, mangled_name))
            continue;
        passed |= bit;
        is_selected |= prof_gpu_filter_passes_number(&session->filter, ++session->dispatch_count);
    }
    if (verdict)
        *verdict = (struct prof_gpu_verdict){selection->generation, passed};
    prof_unlock(&selection->mutex);
    return is_selected;
}
