#include "sources/cuda/counters/metrics.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define SEPARATORS ",; \t\r\n\"'"

static const struct prof_cuda_metric common_metrics[] = {
    {"cycles", "sm__cycles_elapsed.max", "cycles"},
    {"instructions", "smsp__inst_executed.sum", "instructions"},
    {"waves", "smsp__warps_launched.sum", "waves"},
    {"dram-bytes", "dram__bytes.sum", "bytes"},
    {"dram-read-bytes", "dram__bytes_read.sum", "bytes"},
    {"dram-write-bytes", "dram__bytes_write.sum", "bytes"},
};

static int look_up(struct prof_cuda_metric *metric)
{
    if (strstr(metric->name, "__")) {
        memcpy(metric->cupti_name, metric->name, sizeof metric->name);
        return 0;
    }
    for (size_t i = 0; i < sizeof common_metrics / sizeof *common_metrics; i++) {
        if (prof_same_word(metric->name, common_metrics[i].name)) {
            *metric = common_metrics[i];
            return 0;
        }
    }
    return PROF_FAIL(
        EINVAL,
        "gpu-counters has no \"%s\"; it takes cycles, instructions, waves, dram-bytes, "
        "dram-read-bytes, dram-write-bytes, or CUPTI's names, such as lts__t_bytes.sum",
        metric->name);
}

static int add(struct prof_cuda_metrics *metrics, const char *name, size_t length)
{
    struct prof_cuda_metric metric = {0};
    if (length >= sizeof metric.name)
        return PROF_FAIL(EINVAL, "a name in gpu-counters is longer than %zu characters",
                         sizeof metric.name - 1);
    for (size_t i = 0; i < length; i++)
        metric.name[i] = (char)tolower((unsigned char)name[i]);
    int error = look_up(&metric);
    if (error)
        return error;
    for (size_t i = 0; i < metrics->count; i++)
        if (strcmp(metrics->list[i].cupti_name, metric.cupti_name) == 0)
            return 0;
    if (metrics->count == PROF_CUDA_MAX_METRICS)
        return PROF_FAIL(EINVAL, "gpu-counters has more than %d names", PROF_CUDA_MAX_METRICS);
    metrics->list[metrics->count++] = metric;
    return 0;
}

int prof_cuda_metrics_parse(const char *text, struct prof_cuda_metrics *metrics)
{
    metrics->count = 0;
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        size_t length = strcspn(text, SEPARATORS);
        int error = add(metrics, text, length);
        if (error)
            return error;
        text += length;
    }
    return metrics->count ? 0 : PROF_FAIL(EINVAL, "gpu-counters names no counter");
}
