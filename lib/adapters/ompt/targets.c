/* Target constructs, and the data operations and kernel submissions within them. Each is a region
 * of the calling thread, and so the GPU sources tie to it what is launched inside. */
#include "callbacks.h"

#include <prof/source.h>

#include <dlfcn.h>

#define BOTH_ENDS (PROF_OMPT_BEGINS | PROF_OMPT_ENDS)
#define DEVICE_ARG(number)      \
    {                           \
        "device", PROF_ARG_INT, \
        {                       \
            .i = (number)       \
        }                       \
    }

static int host_device;

/* What has no duration is a mark. */
static void begin(const struct prof_ompt_site *site, int endpoint, const prof_arg *args,
                  size_t arg_count)
{
    prof_annotation annotation = site->annotation;
    annotation.args = args;
    annotation.arg_count = arg_count;
    if (endpoint == BOTH_ENDS) {
        prof_mark_with(&annotation);
        return;
    }
    struct prof_ompt_frame *frame = prof_ompt_push(PROF_OMPT_OFFLOADS, site, NULL);
    if (!frame)
        return;
    frame->device = (int)args[0].value.i;
    for (size_t i = 0; frame->is_open && i < arg_count; i++)
        prof_arg_int(args[i].key, args[i].value.i);
}

static void end(enum prof_ompt_construct construct)
{
    struct prof_ompt_frame *frame = prof_ompt_innermost(PROF_OMPT_OFFLOADS);
    if (frame && frame->site->construct == construct)
        prof_ompt_pop(frame);
}

static enum prof_ompt_construct construct_of_target(int kind)
{
    switch (kind & ~PROF_OMPT_TARGET_NOWAIT) {
    case PROF_OMPT_TARGET_ENTER_DATA:
        return PROF_OMPT_ENTER_DATA;
    case PROF_OMPT_TARGET_EXIT_DATA:
        return PROF_OMPT_EXIT_DATA;
    case PROF_OMPT_TARGET_UPDATE:
        return PROF_OMPT_UPDATE;
    default:
        return PROF_OMPT_TARGET;
    }
}

static void on_target(int kind, int endpoint, int device, union prof_ompt_data *task,
                      uint64_t target_id, const void *address)
{
    (void)task, (void)target_id;
    enum prof_ompt_construct construct = construct_of_target(kind);
    if (endpoint & PROF_OMPT_BEGINS)
        begin(prof_ompt_site_here(construct, address), endpoint,
              (const prof_arg[]){DEVICE_ARG(device)}, 1);
    else
        end(construct);
}

static void on_target_emi(int kind, int endpoint, int device, union prof_ompt_data *task,
                          union prof_ompt_data *target_task, union prof_ompt_data *target,
                          const void *address)
{
    (void)target_task, (void)target;
    on_target(kind, endpoint, device, task, 0, address);
}

/* PROF_OMPT_CONSTRUCT_COUNT for one that neither moves nor manages memory. */
static enum prof_ompt_construct construct_of_operation(int operation, int to_device)
{
    switch (operation & ~PROF_OMPT_DATA_ASYNC) {
    case PROF_OMPT_DATA_ALLOC:
        return PROF_OMPT_ALLOC;
    case PROF_OMPT_DATA_TO_DEVICE:
        return PROF_OMPT_COPY_TO;
    case PROF_OMPT_DATA_FROM_DEVICE:
        return PROF_OMPT_COPY_FROM;
    case PROF_OMPT_DATA_DELETE:
        return PROF_OMPT_DELETE;
    case PROF_OMPT_DATA_TRANSFER:
        return to_device == host_device ? PROF_OMPT_COPY_FROM : PROF_OMPT_COPY_TO;
    default:
        return PROF_OMPT_CONSTRUCT_COUNT;
    }
}

static void on_data_operation_emi(int endpoint, union prof_ompt_data *target_task,
                                  union prof_ompt_data *target, const uint64_t *operation_id,
                                  int operation, void *from, int from_device, void *to,
                                  int to_device, size_t bytes, const void *address)
{
    (void)target_task, (void)target, (void)operation_id, (void)from, (void)to;
    enum prof_ompt_construct construct = construct_of_operation(operation, to_device);
    if (construct == PROF_OMPT_CONSTRUCT_COUNT)
        return;
    bool is_inbound = construct == PROF_OMPT_ALLOC || construct == PROF_OMPT_COPY_TO;
    const prof_arg args[] = {DEVICE_ARG(is_inbound ? to_device : from_device),
                             {"bytes", PROF_ARG_INT, {.i = (int64_t)bytes}}};
    /* A runtime may not know the size of what it deletes. */
    if (endpoint & PROF_OMPT_BEGINS)
        begin(prof_ompt_site_here(construct, address), endpoint, args,
              construct == PROF_OMPT_DELETE && !bytes ? 1 : 2);
    else
        end(construct);
}

static void on_data_operation(uint64_t target_id, uint64_t operation_id, int operation, void *from,
                              int from_device, void *to, int to_device, size_t bytes,
                              const void *address)
{
    (void)target_id;
    on_data_operation_emi(BOTH_ENDS, NULL, NULL, &operation_id, operation, from, from_device, to,
                          to_device, bytes, address);
}

/* OMPT gives it neither a place nor a device, so it takes those of its construct. */
static void on_submit_emi(int endpoint, union prof_ompt_data *target, const uint64_t *operation_id,
                          unsigned teams)
{
    (void)target, (void)operation_id, (void)teams;
    const struct prof_ompt_frame *construct = prof_ompt_innermost(PROF_OMPT_OFFLOADS);
    if (!(endpoint & PROF_OMPT_BEGINS))
        end(PROF_OMPT_SUBMIT);
    else if (construct)
        begin(prof_ompt_site(PROF_OMPT_SUBMIT, NULL, construct->site), endpoint,
              (const prof_arg[]){DEVICE_ARG(construct->device)}, 1);
}

static void on_submit(uint64_t target_id, uint64_t operation_id, unsigned teams)
{
    (void)target_id;
    on_submit_emi(BOTH_ENDS, NULL, &operation_id, teams);
}

/* OpenMP 5.1 added the first of each pair, which also tells of an operation's end. */
static const struct {
    int event;
    prof_ompt_function *callback;
} callbacks[][2] = {
    {{PROF_OMPT_ON_TARGET_EMI, (prof_ompt_function *)on_target_emi},
     {PROF_OMPT_ON_TARGET, (prof_ompt_function *)on_target}},
    {{PROF_OMPT_ON_DATA_OPERATION_EMI, (prof_ompt_function *)on_data_operation_emi},
     {PROF_OMPT_ON_DATA_OPERATION, (prof_ompt_function *)on_data_operation}},
    {{PROF_OMPT_ON_SUBMIT_EMI, (prof_ompt_function *)on_submit_emi},
     {PROF_OMPT_ON_SUBMIT, (prof_ompt_function *)on_submit}},
};

void prof_ompt_targets_prepare(prof_ompt_set_callback *set_callback, int initial_device)
{
    host_device = initial_device;
    bool has_any = false;
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        if (set_callback(callbacks[i][0].event, callbacks[i][0].callback) >=
                PROF_OMPT_SET_SOMETIMES ||
            set_callback(callbacks[i][1].event, callbacks[i][1].callback) >=
                PROF_OMPT_SET_SOMETIMES)
            has_any = true;
    if (!has_any && dlsym(RTLD_DEFAULT, "__tgt_register_lib"))
        prof_source_set_state("openmp", PROF_SOURCE_DEGRADED,
                              "the runtime does not report target constructs",
                              "use the runtime of LLVM 19 or later");
}
