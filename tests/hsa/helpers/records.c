/* Finding records, and holding their times against the truth. */
#include "rig.h"

#include "support/fields.h"

enum {
    /* The tool relates two host clocks by reading one between two readings of the other. */
    CONVERSION_ERROR_NS = 10000,
    /* A duration does not suffer from that; this allows for rounding in the runtime. */
    DURATION_ERROR_NS = 100,
    /* A real GPU's clock drifts between the runtime's comparisons of it with the host's. */
    HARDWARE_ERROR_NS = 200000
};

const void *tagged_event(struct trace *trace, uint32_t kind, uint64_t tag)
{
    const prof_field *correlation = find_field(kind, "correlation");
    const prof_record *found = NULL;
    size_t count = 0;
    for (size_t i = trace_length(trace); i-- > 0;) {
        const prof_record *record = trace_at(trace, i);
        if (record->kind == kind && field_get(record, correlation) == tag) {
            found = record;
            count++;
        }
    }
    if (count != 1)
        cr_assert_fail("%zu of kind %s have the correlation id %llu", count,
                       prof_kind_schema(kind)->name, (unsigned long long)tag);
    return found;
}

const prof_dispatch *dispatch_of(struct trace *trace, uint64_t tag)
{
    return tagged_event(trace, PROF_KIND_DISPATCH, tag);
}

uint64_t lost_of_kind(struct trace *trace, uint32_t kind, const char *detail)
{
    struct trace *losses = RECORDS(trace, LOSS);
    uint64_t count = 0;
    for (size_t i = 0; i < trace_length(losses); i++) {
        const prof_loss *loss = trace_at(losses, i);
        if (loss->lost_kind != kind)
            continue;
        ASSERT_CONTAINS(loss->detail, detail);
        count += loss->count;
    }
    return count;
}

static int by_value(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

const char *dispatch_tags(struct trace *trace)
{
    struct trace *dispatches = RECORDS(trace, DISPATCH);
    size_t count = trace_length(dispatches);
    uint64_t *tags = lasting_memory((count + 1) * sizeof *tags);
    for (size_t i = 0; i < count; i++)
        tags[i] = ((const prof_dispatch *)trace_at(dispatches, i))->correlation;
    qsort(tags, count, sizeof *tags, by_value);

    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = scratch_text("%s%s%llu", text, i ? " " : "", (unsigned long long)tags[i]);
    return text;
}

static const char *pci_address_of(hsa_agent_t agent)
{
    uint32_t domain = 0;
    uint32_t location = 0;
    HSA_OK(hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_DOMAIN, &domain));
    HSA_OK(hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_BDFID, &location));
    return scratch_text("%04x:%02x:%02x.%x", domain, location >> 8, location >> 3 & 31,
                        location & 7);
}

const prof_agent_info *agent_of(struct trace *trace, hsa_agent_t agent)
{
    bool is_cpu = agent.handle == gpus_cpu().handle;
    const char *address = is_cpu ? "" : pci_address_of(agent);
    struct trace *agents = RECORDS(trace, AGENT);
    for (size_t i = 0; i < trace_length(agents); i++) {
        const prof_agent_info *info = trace_at(agents, i);
        if (is_cpu ? info->type == PROF_AGENT_CPU && info->index == 0
                   : info->pci_address && strcmp(info->pci_address, address) == 0)
            return info;
    }
    cr_assert_fail("no agent is described as %s", is_cpu ? "a CPU" : address);
    return NULL;
}

static void assert_near(uint64_t recorded_ns, uint64_t true_ns, uint64_t error_ns)
{
    ASSERT_LE(true_ns, recorded_ns + error_ns);
    ASSERT_LE(recorded_ns, true_ns + error_ns);
}

void assert_true_time(uint64_t recorded_ns, uint64_t true_ns)
{
    assert_near(recorded_ns, true_ns, CONVERSION_ERROR_NS);
}

static void assert_plausible(uint64_t launch_ns, uint64_t start_ns, uint64_t end_ns)
{
    uint64_t error_ns = is_simulated() ? CONVERSION_ERROR_NS : HARDWARE_ERROR_NS;
    ASSERT_LE(1, launch_ns);
    ASSERT_LE(launch_ns, start_ns + error_ns);
    ASSERT_LE(start_ns, end_ns);
    ASSERT_LE(end_ns, monotonic_ns() + error_ns);
}

static void assert_true_span(uint64_t start_ns, uint64_t end_ns, struct journal_entry truth)
{
    assert_true_time(start_ns, truth.start_ns);
    assert_near(end_ns - start_ns, truth.end_ns - truth.start_ns, DURATION_ERROR_NS);
}

void assert_dispatch_times(const prof_dispatch *dispatch, uint64_t tag)
{
    ASSERT_EQ(dispatch->header.flags, 0);
    assert_plausible(dispatch->launch_ns, dispatch->start_ns, dispatch->end_ns);
    if (is_simulated())
        assert_true_span(dispatch->start_ns, dispatch->end_ns, journal_job(tag));
}

void assert_copy_times(const prof_copy *copy)
{
    ASSERT_EQ(copy->header.flags, 0);
    assert_plausible(copy->launch_ns, copy->start_ns, copy->end_ns);
    if (is_simulated())
        assert_true_span(copy->start_ns, copy->end_ns,
                         journal_latest_copy_to(copy->destination_address));
}
