#include "sources/cuda/pc/sampler.h"

#include "base/clock.h"
#include "sources/cuda/kernels.h"
#include "sources/cuda/pc/modules.h"
#include "sources/cuda/problems.h"
#include "sources/gpu/gpu.h"

#include <stdlib.h>

#define ACTION "sample PCs"
#define STALL_PREFIX "smsp__pcsamp_warps_issue_stalled_"

enum {
    MAX_REASONS = 128,
    PCS_PER_BATCH = 8192,
    MAX_BATCHES_PER_FETCH = 256,
    MAX_LAUNCHES = 1024, /* in progress at once, so one for each launching thread */
    HARDWARE_BUFFER_BYTES = 64 << 20
};

struct batch {
    CUpti_PCSamplingData data;
    CUpti_PCSamplingPCData pcs[PCS_PER_BATCH];
    CUpti_PCSamplingStallReason reasons[PCS_PER_BATCH][MAX_REASONS];
};

struct prof_cuda_sampler {
    CUcontext context;
    uint32_t agent;
    bool is_serialized;
    size_t launch_count;
    struct prof_cuda_origin launches[MAX_LAUNCHES]; /* a ring of the latest */
    size_t reason_count;
    uint32_t reason_indices[MAX_REASONS];
    char reason_names[MAX_REASONS][CUPTI_STALL_REASON_STRING_SIZE];
    struct batch staged; /* CUPTI's own; it leaves the last samples here */
    struct batch fetched;
};

/* The reasons lie close together, so that the unused end of the array is never touched. */
static void prepare_batch(struct batch *batch, size_t reason_count)
{
    batch->data = (CUpti_PCSamplingData){
        .size = sizeof batch->data, .collectNumPcs = PCS_PER_BATCH, .pPcData = batch->pcs};
    CUpti_PCSamplingStallReason *reasons = (void *)batch->reasons;
    for (size_t i = 0; i < PCS_PER_BATCH; i++) {
        batch->pcs[i].size = sizeof batch->pcs[i];
        batch->pcs[i].stallReason = reasons + i * reason_count;
    }
}

/* CUPTI also lists totals, and for each reason a "not issued" share. Those would count twice. */
static bool is_stall_reason(const char *name)
{
    return strncmp(name, STALL_PREFIX, strlen(STALL_PREFIX)) == 0 && !strstr(name, "_not_issued");
}

static CUptiResult learn_reasons(struct prof_cuda_sampler *sampler)
{
    CUpti_PCSamplingGetNumStallReasonsParams count = {
        .size = CUpti_PCSamplingGetNumStallReasonsParamsSize,
        .ctx = sampler->context,
        .numStallReasons = &sampler->reason_count};
    CUptiResult result = prof_cuda.cuptiPCSamplingGetNumStallReasons(&count);
    if (result != CUPTI_SUCCESS)
        return result;
    if (sampler->reason_count > MAX_REASONS)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;

    char *names[MAX_REASONS];
    for (size_t i = 0; i < MAX_REASONS; i++)
        names[i] = sampler->reason_names[i];
    CUpti_PCSamplingGetStallReasonsParams list = {.size = CUpti_PCSamplingGetStallReasonsParamsSize,
                                                  .ctx = sampler->context,
                                                  .numStallReasons = sampler->reason_count,
                                                  .stallReasonIndex = sampler->reason_indices,
                                                  .stallReasons = names};
    return prof_cuda.cuptiPCSamplingGetStallReasons(&list);
}

static CUptiResult configure(struct prof_cuda_sampler *sampler, uint64_t cycles)
{
    prepare_batch(&sampler->staged, sampler->reason_count);
    prepare_batch(&sampler->fetched, sampler->reason_count);
    CUpti_PCSamplingCollectionMode mode = sampler->is_serialized
                                              ? CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED
                                              : CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS;
    CUpti_PCSamplingConfigurationInfo attributes[] = {
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
         .attributeData.samplingPeriodData = {(uint32_t)__builtin_ctzll(cycles)}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
         .attributeData.collectionModeData = {mode}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
         .attributeData.hardwareBufferSizeData = {HARDWARE_BUFFER_BYTES}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
         .attributeData.stallReasonData = {sampler->reason_count, sampler->reason_indices}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
         .attributeData.samplingDataBufferData = {&sampler->staged.data}},
    };
    CUpti_PCSamplingConfigurationInfoParams configuration = {
        .size = CUpti_PCSamplingConfigurationInfoParamsSize,
        .ctx = sampler->context,
        .numAttributes = sizeof attributes / sizeof *attributes,
        .pPCSamplingConfigurationInfo = attributes};
    return prof_cuda.cuptiPCSamplingSetConfigurationAttribute(&configuration);
}

static CUptiResult disable(CUcontext context)
{
    CUpti_PCSamplingDisableParams params = {.size = CUpti_PCSamplingDisableParamsSize,
                                            .ctx = context};
    return prof_cuda.cuptiPCSamplingDisable(&params);
}

static CUptiResult enable(struct prof_cuda_sampler *sampler, uint64_t cycles)
{
    CUpti_PCSamplingEnableParams params = {.size = CUpti_PCSamplingEnableParamsSize,
                                           .ctx = sampler->context};
    CUptiResult result = prof_cuda.cuptiPCSamplingEnable(&params);
    if (result != CUPTI_SUCCESS)
        return result;
    result = learn_reasons(sampler);
    if (result == CUPTI_SUCCESS)
        result = configure(sampler, cycles);
    if (result != CUPTI_SUCCESS)
        disable(sampler->context);
    return result;
}

struct prof_cuda_sampler *prof_cuda_sampler_create(CUcontext context, uint32_t agent,
                                                   uint64_t cycles, bool is_serialized)
{
    struct prof_cuda_sampler *sampler = calloc(1, sizeof *sampler);
    CUptiResult result = CUPTI_ERROR_OUT_OF_MEMORY;
    if (sampler) {
        sampler->context = context;
        sampler->agent = agent;
        sampler->is_serialized = is_serialized;
        result = enable(sampler, cycles);
    }
    if (prof_cuda_check(result, PROF_SOURCE_DEGRADED, ACTION))
        return sampler;
    free(sampler);
    return NULL;
}

void prof_cuda_sampler_expect(struct prof_cuda_sampler *sampler,
                              const struct prof_cuda_origin *origin)
{
    sampler->launches[sampler->launch_count++ % MAX_LAUNCHES] = *origin;
}

/* All zero if CUPTI names no call, or one that was not expected. */
static struct prof_cuda_origin origin_of(const struct prof_cuda_sampler *sampler, uint32_t call)
{
    for (size_t age = 1; call && age <= sampler->launch_count && age <= MAX_LAUNCHES; age++) {
        const struct prof_cuda_origin *origin =
            &sampler->launches[(sampler->launch_count - age) % MAX_LAUNCHES];
        if (origin->call == call)
            return *origin;
    }
    return (struct prof_cuda_origin){0};
}

/* NULL for one that is not to be counted. */
static const char *reason_name(const struct prof_cuda_sampler *sampler, uint32_t index)
{
    for (size_t i = 0; i < sampler->reason_count; i++)
        if (sampler->reason_indices[i] == index && is_stall_reason(sampler->reason_names[i]))
            return sampler->reason_names[i] + strlen(STALL_PREFIX);
    return NULL;
}

static void emit_pc(const struct prof_cuda_sampler *sampler, const CUpti_PCSamplingPCData *pc,
                    uint64_t time_ns)
{
    struct prof_cuda_origin origin = origin_of(sampler, pc->correlationId);
    if (origin.choice == PROF_CUDA_REJECTED)
        return;
    const struct prof_cuda_kernel *kernel = prof_cuda_kernel_named(pc->functionName);
    prof_pc_sample sample = {.header = {sizeof sample, PROF_KIND_PC_SAMPLE, .thread = origin.thread,
                                        .agent = sampler->agent},
                             .time_ns = time_ns,
                             .name = kernel ? kernel->name : pc->functionName,
                             .kernel = kernel ? kernel->id : 0,
                             .offset = pc->pcOffset,
                             .dispatch = origin.id,
                             .region = origin.region,
                             .correlation = origin.correlation};
    prof_cuda_module_locate(pc, &sample);
    for (size_t i = 0; i < pc->stallReasonCount; i++) {
        const char *reason = reason_name(sampler, pc->stallReason[i].pcSamplingStallReasonIndex);
        sample.count = pc->stallReason[i].samples;
        if (!reason || !sample.count)
            continue;
        bool was_issued = strcmp(reason, "selected") == 0;
        sample.issue = was_issued ? PROF_ISSUE_ISSUED : PROF_ISSUE_STALLED;
        sample.stall_reason = was_issued ? NULL : reason;
        prof_capture_emit(&sample.header);
    }
}

static void emit_batch(const struct prof_cuda_sampler *sampler, const CUpti_PCSamplingData *data)
{
    uint64_t time_ns = prof_local_now();
    for (size_t i = 0; i < data->totalNumPcs; i++)
        emit_pc(sampler, &data->pPcData[i], time_ns);
    prof_gpu_emit_loss(PROF_KIND_PC_SAMPLE, 0, PROF_LOSS_FULL, data->droppedSamples,
                       "the GPU dropped them; a longer gpu-pc-interval helps");
}

void prof_cuda_sampler_fetch(struct prof_cuda_sampler *sampler)
{
    CUpti_PCSamplingData *data = &sampler->fetched.data;
    CUpti_PCSamplingGetDataParams params = {
        .size = CUpti_PCSamplingGetDataParamsSize, .ctx = sampler->context, .pcSamplingData = data};
    for (int i = 0; i < MAX_BATCHES_PER_FETCH; i++) {
        data->totalNumPcs = 0;
        data->remainingNumPcs = 0;
        data->droppedSamples = 0;
        data->hardwareBufferFull = 0;
        CUptiResult result = prof_cuda.cuptiPCSamplingGetData(&params);
        if (data->hardwareBufferFull)
            prof_cuda_problem(PROF_SOURCE_DEGRADED, "the GPU's buffer of PC samples overflowed",
                              "set a longer gpu-pc-interval");
        if (!prof_cuda_check(result, PROF_SOURCE_DEGRADED, ACTION))
            return;
        emit_batch(sampler, data);
        /* A serialized batch ends with its kernel, and another kernel's may follow. */
        bool may_go_on = data->totalNumPcs >= (sampler->is_serialized ? 1 : PCS_PER_BATCH);
        if (!data->remainingNumPcs && !may_go_on)
            return;
    }
}

void prof_cuda_sampler_destroy(struct prof_cuda_sampler *sampler)
{
    if (!sampler)
        return;
    prof_cuda_sampler_fetch(sampler);
    /* If that fails, CUPTI may go on writing to it. */
    if (!prof_cuda_check(disable(sampler->context), PROF_SOURCE_DEGRADED, ACTION))
        return;
    emit_batch(sampler, &sampler->staged.data);
    if (sampler->staged.data.remainingNumPcs)
        prof_cuda_problem(PROF_SOURCE_DEGRADED,
                          "the last PC samples did not all fit CUPTI's buffer",
                          "let the GPU rest for a moment before the session stops");
    free(sampler);
}
