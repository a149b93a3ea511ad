/* NVIDIA's own NVTX header, led to our library by NVTX_INJECTION64_PATH. */
#include "support/recorded.h"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <unistd.h>

static void inject(void)
{
    setenv("NVTX_INJECTION64_PATH", NVTX_LIBRARY, 1);
}

TestSuite(nvtx, .init = inject);

Test(nvtx, pushes_nest_as_regions_and_a_stray_pop_ends_nothing)
{
    struct recording recording = record_to_store(NULL);
    prof_begin("own");
    ASSERT_EQ(nvtxRangePushA("outer"), 0);
    ASSERT_EQ(nvtxRangePushW(L"inner \u00e9\u20ac\U0001f600"), 1);
    ASSERT_EQ(nvtxRangePop(), 1);
    ASSERT_EQ(nvtxRangePop(), 0);
    cr_assert(nvtxRangePop() < 0);
    nvtxMarkA(NULL);
    prof_end();
    nvtxNameOsThreadA((uint32_t)gettid(), "trainer");
    finish_and_read(recording);

    const prof_region *inner = trace_nth(recorded, PROF_KIND_REGION, 0);
    const prof_region *own = trace_nth(recorded, PROF_KIND_REGION, 2);
    const prof_mark_record *mark = trace_nth(recorded, PROF_KIND_MARK, 0);
    ASSERT_TEXT(inner->name, "inner \u00e9\u20ac\U0001f600");
    ASSERT_TEXT(inner->category, "nvtx");
    ASSERT_EQ(inner->depth, 2);
    ASSERT_TEXT(mark->name, "(unnamed)");
    ASSERT_LE(mark->time_ns, own->end_ns);
    const prof_thread_info *thread =
        trace_description(recorded, PROF_KIND_THREAD, own->header.thread);
    ASSERT_TEXT(thread->name, "trainer");
}

Test(nvtx, domains_registered_strings_and_payloads_are_kept)
{
    /* Before any session, as in a static constructor. */
    nvtxDomainHandle_t domain = nvtxDomainCreateA("NCCL");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .payloadType = NVTX_PAYLOAD_TYPE_INT32,
                                   .payload.iValue = -7,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered =
                                       nvtxDomainRegisterStringA(domain, "reduce")};
    ASSERT_EQ(nvtxDomainCreateW(L"NCCL"), domain);
    struct recording recording = record_to_store(NULL);
    nvtxDomainRangePushEx(domain, &event);
    nvtxRangeId_t first = nvtxDomainRangeStartEx(domain, &event);
    nvtxRangeId_t second = nvtxRangeStartA("overlapping");
    nvtxDomainRangePop(domain);
    nvtxDomainRangeEnd(domain, first);
    nvtxRangeEnd(second);
    nvtxDomainDestroy(domain);
    finish_and_read(recording);

    const prof_region *region = trace_nth(recorded, PROF_KIND_REGION, 0);
    ASSERT_TEXT(region->name, "reduce");
    ASSERT_TEXT(region->category, "NCCL");
    ASSERT_EQ(region->arg_count, 1);
    ASSERT_EQ(region->args[0].value.i, -7);
    const prof_range_record *range = trace_nth(recorded, PROF_KIND_RANGE, 1);
    ASSERT_TEXT(range->name, "overlapping");
    ASSERT_EQ(range->header.flags, 0);
}

static int push_in(nvtxDomainHandle_t domain, const char *name)
{
    return nvtxDomainRangePushEx(domain,
                                 &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                                          .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                          .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                          .message.ascii = name});
}

Test(nvtx, each_domain_has_a_stack_of_its_own)
{
    nvtxDomainHandle_t x = nvtxDomainCreateA("x");
    nvtxDomainHandle_t y = nvtxDomainCreateA("y");
    struct recording recording = record_to_store(NULL);
    ASSERT_EQ(push_in(x, "a"), 0);
    ASSERT_EQ(push_in(y, "b"), 0);
    ASSERT_EQ(push_in(x, "c"), 1);
    cr_assert(nvtxRangePop() < 0);
    ASSERT_EQ(nvtxRangePushA("d"), 0);
    ASSERT_EQ(nvtxDomainRangePop(x), 1);
    ASSERT_EQ(nvtxDomainRangePop(x), 0);
    cr_assert(nvtxDomainRangePop(x) < 0);
    ASSERT_EQ(nvtxDomainRangePop(y), 0);
    ASSERT_EQ(nvtxRangePop(), 0);
    finish_and_read(recording);

    const char *const in_order_of_ends[] = {"c", "a", "b", "d"};
    for (size_t i = 0; i < COUNT_OF(in_order_of_ends); i++) {
        const prof_region *region = trace_nth(recorded, PROF_KIND_REGION, i);
        ASSERT_TEXT(region->name, in_order_of_ends[i]);
        ASSERT_EQ(region->header.flags, 0);
    }
}

Test(nvtx, domains_may_take_turns_to_any_depth)
{
    enum {
        DEPTH = 100
    };
    const nvtxDomainHandle_t domains[] = {nvtxDomainCreateA("x"), nvtxDomainCreateA("y")};
    struct recording recording = record_to_store(NULL);
    for (int i = 0; i < 2 * DEPTH; i++)
        ASSERT_EQ(push_in(domains[i % 2], "range"), i / 2);
    for (int i = 0; i < 2 * DEPTH; i++)
        ASSERT_EQ(nvtxDomainRangePop(domains[i / DEPTH]), DEPTH - 1 - i % DEPTH);
    finish_and_read(recording);
    for (size_t i = 0; i < (size_t)2 * DEPTH; i++)
        ASSERT_TEXT(((const prof_region *)trace_nth(recorded, PROF_KIND_REGION, i))->category,
                    i < DEPTH ? "x" : "y");
}
