/* What each kind of record becomes in rocpd. */
#include "reading.h"
#include "stores.h"

TestSuite(rocpd, .init = need_rocpd);

#define WITH_PARENT " LEFT JOIN regions p ON p.stack_id = x.parent_stack_id"

Test(rocpd, says_its_version_and_names_its_tables_after_its_uuid)
{
    make_solver_store();
    ASSERT_TEXT(export_rocpd(""), "");
    ASSERT_TEXT(query("SELECT value FROM rocpd_metadata WHERE tag LIKE 'schema%'"),
                "3.0.0, 3, 0, 0");
    ASSERT_TEXT(query("SELECT count(*) FROM sqlite_master, rocpd_metadata"
                      " WHERE tag = 'uuid' AND type = 'table' AND name GLOB 'rocpd_*' || value"),
                "20");
    /* Every view can be read. */
    query(query("SELECT group_concat('SELECT * FROM ' || name, ';') FROM sqlite_master"
                " WHERE type = 'view'"));

    const char *guid = query("SELECT DISTINCT guid FROM regions");
    export_rocpd("");
    cr_assert_str_neq(query("SELECT DISTINCT guid FROM regions"), guid);
}

Test(rocpd, regions_name_their_parents_and_threads)
{
    make_solver_store();
    export_rocpd("");
    ASSERT_TEXT(query("SELECT x.name, x.category, x.start, x.duration, x.tid, p.start FROM regions "
                      "x" WITH_PARENT " ORDER BY x.id"),
                "main|MARKER_CORE_RANGE_API|0|10000|101|, solve|MARKER_cpu|1000|4000|101|0, "
                "halo|MARKER_mpi|2000|1000|101|1000, solve|MARKER_cpu|6000|2000|101|0, "
                "halo|MARKER_mpi|7000|500|101|6000, write|MARKER_io|8000|1000|101|0, "
                "solve|MARKER_cpu|2000|3000|102|");
    ASSERT_TEXT(query("SELECT DISTINCT pid, tid FROM rocpd_region"), "1|1, 1|2");
    ASSERT_TEXT(query("SELECT hostname, pid, start, fini FROM processes"), "node|101|0|10000");
    ASSERT_TEXT(query("SELECT * FROM top WHERE name = 'solve'"),
                "solve|3|9.0|3.0|41.8604651162791");
}

Test(rocpd, takes_the_filters)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_rank(rank);
        put_solver(writer);
        close_part(writer);
    }
    export_rocpd("--rank 1-2 --thread worker --from 3us --until 4us");
    ASSERT_TEXT(query("SELECT p.extdata ->> 'rank', t.name, r.start, r.end FROM rocpd_region r"
                      " JOIN rocpd_info_process p ON p.id = r.pid"
                      " JOIN rocpd_info_thread t ON t.id = r.tid"),
                "1|worker|3000|4000, 2|worker|3000|4000");
    ASSERT_TEXT(query("SELECT count(DISTINCT stack_id) FROM regions"), "2");
    ASSERT_CONTAINS(export_rocpd("--rank 9"), "the filters leave no events");
    ASSERT_TEXT(query("SELECT count(*) FROM rocpd_event"), "0");
}

Test(rocpd, annotations_keep_their_arguments)
{
    make_annotated_store();
    export_rocpd("");
    ASSERT_TEXT(query("SELECT name, arg_type, arg_name, arg_value FROM regions"
                      " JOIN events_args USING (event_id) WHERE name IN ('solve', 'help') ORDER BY "
                      "id, arg_position"),
                "solve|int64_t|n|-3, solve|uint64_t|n|18446744073709551615, "
                "solve|double|tolerance|0.25, solve|string|solver|cg, "
                "solve|uint64_t|correlation|99, help|uint64_t|open|1");
    ASSERT_TEXT(query("SELECT corr_id, extdata, line_info FROM regions WHERE name = 'solve'"),
                "99|{\"message\":\"solve\"}|{\"file\":\"cg.c\",\"line\":7}");
    ASSERT_TEXT(query("SELECT x.name, x.category, p.name FROM regions_and_samples x" WITH_PARENT
                      " ORDER BY x.start, x.name"),
                "solve|MARKER_cpu|, help|CAUSAL_PRESENCE|, solve|CAUSAL_EXPERIMENT|, "
                "read|MARKER_CORE_RANGE_API|, converged|MARKER_CORE_API|solve, "
                "residual|COUNTER_VALUE|solve, energy|COUNTER_VALUE|, "
                "pthread_create|THREAD_CREATE|solve, help|MARKER_CORE_RANGE_API|, "
                "write|MARKER_CORE_RANGE_API|, loss|LOSS|solve");
    ASSERT_TEXT(query("SELECT arg_name, arg_value FROM events_args WHERE category = 'LOSS'"),
                "count|6, cause|full");
    ASSERT_TEXT(
        query("SELECT timestamp, m.name, units, value_type, value FROM samples"
              " JOIN rocpd_pmc_event USING (event_id) JOIN rocpd_info_pmc m ON m.id = pmc_id"
              " ORDER BY 1"),
        "20|residual||ABS|0.5, 25|energy|J|ACCUM|12.0");
    ASSERT_TEXT(query("SELECT tag, coalesce(value ->> 'value', value ->> 'reason')"
                      " FROM rocpd_metadata WHERE tag LIKE 'prof.%' AND value LIKE '{%'"),
                "prof.metadata|fine, prof.source|no runtime");
    ASSERT_TEXT(query("SELECT value FROM rocpd_metadata WHERE tag = 'prof.origin_ns'"), "10");
}

Test(rocpd, gpu_work_is_tied_to_its_launch)
{
    make_gpu_store();
    export_rocpd("");
    ASSERT_TEXT(query("SELECT x.name, x.start, x.duration, queue, region, grid_x, grid_y,"
                      " vgpr_count, c.category, c.name, p.name FROM kernels x" WITH_PARENT
                      " LEFT JOIN regions c ON c.stack_id = x.stack_id ORDER BY x.start"),
                "axpy()|400|200|first|step|256|2|24|HSA_CORE_API|launch|launch, "
                "dot|500|50|first||0|0|0|||step");
    ASSERT_TEXT(query("SELECT kernel_name, uri, storage_type_str FROM kernel_symbols k"
                      " JOIN code_objects c ON c.id = k.code_object_id"),
                "_Z4axpyv|file:///kernels|FILE");
    ASSERT_TEXT(query("SELECT name, tid, size, src_device, dst_device FROM memory_copies"),
                "MEMORY_COPY_HOST_TO_DEVICE|101|512|(host)|MI250, "
                "MEMORY_COPY_DEVICE_TO_HOST|102|8|MI250|(host)");
    ASSERT_TEXT(query("SELECT type, agent_name, address, size FROM memory_allocations"),
                "ALLOC|MI250|4096|512");
    ASSERT_TEXT(query("SELECT kernel_name, counter_name, value FROM counters_collection"),
                "axpy()|waves|64.0");
    ASSERT_TEXT(query("SELECT value ->> '$.properties.mhz' FROM rocpd_metadata"
                      " WHERE tag = 'prof.agent'"),
                "1700");

    /* A counter outlasts its dispatch. */
    export_rocpd("--from 600ns");
    ASSERT_TEXT(query("SELECT name, timestamp, value FROM samples"
                      " JOIN rocpd_pmc_event USING (event_id)"),
                "waves|600|64.0");
}

Test(rocpd, processes_share_the_row_of_a_device)
{
    make_gpu_store();
    make_gpu_store();
    export_rocpd("");
    ASSERT_TEXT(query("SELECT GpuTime FROM busy WHERE type = 'GPU'"), "600");
    ASSERT_TEXT(query("SELECT count(*) FROM kernels JOIN regions USING (stack_id)"), "2");
}

Test(rocpd, a_kernel_joins_with_the_outermost_call_that_has_its_id)
{
    prof_writer *writer = open_rank(1);
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .start_ns = 12, .end_ns = 14,
        .name = "hsa_signal_store_screlease", .category = "hsa", .id = 7);
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .start_ns = 10, .end_ns = 20,
        .name = "hipLaunchKernel", .category = "hip", .id = 7);
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 30, .end_ns = 40, .name = "dot",
        .id = 7, .launch_ns = 11);
    close_part(writer);
    export_rocpd("");
    ASSERT_TEXT(query("SELECT c.name FROM kernels JOIN regions c USING (stack_id)"),
                "hipLaunchKernel");
    ASSERT_TEXT(query("SELECT p.name FROM regions x" WITH_PARENT " WHERE x.name GLOB 'hsa_*'"),
                "hipLaunchKernel");
}

Test(rocpd, samples_carry_their_stacks)
{
    make_sampled_store();
    export_rocpd("");
    ASSERT_TEXT(query("SELECT x.category, x.name, x.call_stack ->> '$[1].function', p.name"
                      " FROM samples x" WITH_PARENT " ORDER BY timestamp"),
                "CPU_SAMPLE|[app]||solve, CPU_SAMPLE|[libm.so]|[app]|solve, "
                "CPU_SAMPLE|[libm.so]|[app]|, PC_SAMPLE|axpy()||");
    ASSERT_CONTAINS(
        query("SELECT arg_name, arg_value FROM events_args WHERE category = 'PC_SAMPLE'"),
        "count|5, offset|16, stall_reason|memory");
}

Test(rocpd, messages_lie_in_their_calls)
{
    prof_writer *writer = open_rank(1);
    put_call(writer, (prof_message_record){.start_ns = 10,
                                           .end_ns = 20,
                                           .name = "MPI_Send",
                                           .operation = PROF_MESSAGE_SEND,
                                           .peer = 3,
                                           .communicator = 1,
                                           .sent_bytes = 64});
    close_part(writer);
    export_rocpd("");
    ASSERT_TEXT(query("SELECT x.category, p.category, p.name FROM samples x" WITH_PARENT),
                "MESSAGE|MARKER_mpi|MPI_Send");
    ASSERT_TEXT(query("SELECT arg_name, arg_value FROM events_args"),
                "name|MPI_Send, operation|send, peer|3, tag|0, communicator|odd, sent_bytes|64, "
                "communicator_id|77, end_ns|10");
    ASSERT_TEXT(query("SELECT value ->> 'members' FROM rocpd_metadata"
                      " WHERE tag = 'prof.communicator'"),
                "[3,2,-2]");
}
