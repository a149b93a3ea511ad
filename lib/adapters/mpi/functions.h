/* The names of MPI that the adapter deals with. This needs no mpi.h, and holds for every MPI. */
#ifndef PROF_ADAPTERS_MPI_FUNCTIONS_H
#define PROF_ADAPTERS_MPI_FUNCTIONS_H

/* clang-format off */

/* A function and its form with large counts. */
#define PROF_MPI_COUNTED(X, name, arity) X(name, arity) X(name##_c, arity)

/* The blocking, non-blocking and persistent forms of an operation. */
#define PROF_MPI_FORMS(X, name, non_blocking_name, arity, non_blocking_arity, persistent_arity) \
    PROF_MPI_COUNTED(X, name, arity) \
    PROF_MPI_COUNTED(X, non_blocking_name, non_blocking_arity) \
    PROF_MPI_COUNTED(X, name##_init, persistent_arity)

#define PROF_MPI_FILE_ACCESSES(X, verb) \
    PROF_MPI_COUNTED(X, File_##verb, 5)                 PROF_MPI_COUNTED(X, File_i##verb, 5) \
    PROF_MPI_COUNTED(X, File_##verb##_all, 5)           PROF_MPI_COUNTED(X, File_i##verb##_all, 5) \
    PROF_MPI_COUNTED(X, File_##verb##_at, 6)            PROF_MPI_COUNTED(X, File_i##verb##_at, 6) \
    PROF_MPI_COUNTED(X, File_##verb##_at_all, 6)        PROF_MPI_COUNTED(X, File_i##verb##_at_all, 6) \
    PROF_MPI_COUNTED(X, File_##verb##_shared, 5)        PROF_MPI_COUNTED(X, File_i##verb##_shared, 5) \
    PROF_MPI_COUNTED(X, File_##verb##_ordered, 5) \
    PROF_MPI_COUNTED(X, File_##verb##_all_begin, 4)     X(File_##verb##_all_end, 3) \
    PROF_MPI_COUNTED(X, File_##verb##_at_all_begin, 5)  X(File_##verb##_at_all_end, 3) \
    PROF_MPI_COUNTED(X, File_##verb##_ordered_begin, 4) X(File_##verb##_ordered_end, 3)

/* Recorded functions that free something of which the adapter keeps track. */
#define PROF_MPI_FREEING(X) \
    X(Wait, 2) X(Waitany, 4) X(Waitall, 3) X(Waitsome, 5) \
    X(Test, 3) X(Testany, 5) X(Testall, 4) X(Testsome, 5) \
    X(Request_free, 1) X(Session_finalize, 1)

/* X(name, number of parameters) for each function that is recorded. */
#define PROF_MPI_RECORDED(X) \
    PROF_MPI_FREEING(X) \
    X(Init, 2) X(Init_thread, 4) X(Finalize, 0) X(Abort, 2) X(Session_init, 3) \
    \
    X(Start, 1) X(Startall, 2) X(Cancel, 1) X(Request_get_status, 3) \
    X(Probe, 4) X(Iprobe, 5) X(Mprobe, 5) X(Improbe, 6) \
    X(Psend_init, 9) X(Precv_init, 9) \
    X(Pready, 2) X(Pready_range, 3) X(Pready_list, 3) X(Parrived, 3) \
    PROF_MPI_FORMS(X, Send, Isend, 6, 7, 7) \
    PROF_MPI_FORMS(X, Bsend, Ibsend, 6, 7, 7) \
    PROF_MPI_FORMS(X, Ssend, Issend, 6, 7, 7) \
    PROF_MPI_FORMS(X, Rsend, Irsend, 6, 7, 7) \
    PROF_MPI_FORMS(X, Recv, Irecv, 7, 7, 7) \
    PROF_MPI_COUNTED(X, Sendrecv, 12)        PROF_MPI_COUNTED(X, Isendrecv, 12) \
    PROF_MPI_COUNTED(X, Sendrecv_replace, 9) PROF_MPI_COUNTED(X, Isendrecv_replace, 9) \
    PROF_MPI_COUNTED(X, Mrecv, 5)            PROF_MPI_COUNTED(X, Imrecv, 5) \
    PROF_MPI_COUNTED(X, Buffer_detach, 2) \
    \
    X(Barrier, 1) X(Ibarrier, 2) X(Barrier_init, 3) \
    PROF_MPI_FORMS(X, Bcast, Ibcast, 5, 6, 7) \
    PROF_MPI_FORMS(X, Reduce, Ireduce, 7, 8, 9) \
    PROF_MPI_FORMS(X, Allreduce, Iallreduce, 6, 7, 8) \
    PROF_MPI_FORMS(X, Scan, Iscan, 6, 7, 8) \
    PROF_MPI_FORMS(X, Exscan, Iexscan, 6, 7, 8) \
    PROF_MPI_FORMS(X, Reduce_scatter, Ireduce_scatter, 6, 7, 8) \
    PROF_MPI_FORMS(X, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8) \
    PROF_MPI_FORMS(X, Gather, Igather, 8, 9, 10) \
    PROF_MPI_FORMS(X, Gatherv, Igatherv, 9, 10, 11) \
    PROF_MPI_FORMS(X, Scatter, Iscatter, 8, 9, 10) \
    PROF_MPI_FORMS(X, Scatterv, Iscatterv, 9, 10, 11) \
    PROF_MPI_FORMS(X, Allgather, Iallgather, 7, 8, 9) \
    PROF_MPI_FORMS(X, Allgatherv, Iallgatherv, 8, 9, 10) \
    PROF_MPI_FORMS(X, Alltoall, Ialltoall, 7, 8, 9) \
    PROF_MPI_FORMS(X, Alltoallv, Ialltoallv, 9, 10, 11) \
    PROF_MPI_FORMS(X, Alltoallw, Ialltoallw, 9, 10, 11) \
    PROF_MPI_FORMS(X, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9) \
    PROF_MPI_FORMS(X, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10) \
    PROF_MPI_FORMS(X, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9) \
    PROF_MPI_FORMS(X, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11) \
    PROF_MPI_FORMS(X, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11) \
    \
    X(Comm_dup, 2) X(Comm_dup_with_info, 3) X(Comm_idup, 3) X(Comm_idup_with_info, 4) \
    X(Comm_create, 3) X(Comm_create_group, 4) X(Comm_create_from_group, 5) \
    X(Comm_split, 4) X(Comm_split_type, 5) X(Cart_create, 6) X(Cart_sub, 3) \
    X(Graph_create, 6) X(Dist_graph_create, 9) X(Dist_graph_create_adjacent, 10) \
    X(Intercomm_create, 6) X(Intercomm_create_from_groups, 8) X(Intercomm_merge, 3) \
    X(Comm_spawn, 8) X(Comm_spawn_multiple, 9) X(Comm_accept, 5) X(Comm_connect, 5) \
    X(Comm_join, 2) X(Comm_set_name, 2) X(Comm_free, 1) X(Comm_disconnect, 1) \
    \
    PROF_MPI_COUNTED(X, Win_create, 6)          PROF_MPI_COUNTED(X, Win_allocate, 6) \
    PROF_MPI_COUNTED(X, Win_allocate_shared, 6) X(Win_create_dynamic, 3) X(Win_free, 1) \
    PROF_MPI_COUNTED(X, Put, 8)                 PROF_MPI_COUNTED(X, Rput, 9) \
    PROF_MPI_COUNTED(X, Get, 8)                 PROF_MPI_COUNTED(X, Rget, 9) \
    PROF_MPI_COUNTED(X, Accumulate, 9)          PROF_MPI_COUNTED(X, Raccumulate, 10) \
    PROF_MPI_COUNTED(X, Get_accumulate, 12)     PROF_MPI_COUNTED(X, Rget_accumulate, 13) \
    X(Fetch_and_op, 7) X(Compare_and_swap, 7) \
    X(Win_fence, 2) X(Win_post, 3) X(Win_start, 3) X(Win_complete, 1) X(Win_wait, 1) \
    X(Win_test, 2) X(Win_lock, 4) X(Win_lock_all, 2) X(Win_unlock, 2) X(Win_unlock_all, 1) \
    X(Win_flush, 2) X(Win_flush_all, 1) X(Win_flush_local, 2) X(Win_flush_local_all, 1) \
    X(Win_sync, 1) \
    \
    X(File_open, 5) X(File_close, 1) X(File_delete, 2) X(File_sync, 1) X(File_set_view, 6) \
    X(File_set_size, 2) X(File_preallocate, 2) X(File_seek_shared, 3) \
    PROF_MPI_FILE_ACCESSES(X, read) \
    PROF_MPI_FILE_ACCESSES(X, write)

/* X(name) for each further function that the adapter calls. MPI 3.1 has them all. */
#define PROF_MPI_NEEDED(X) \
    X(Initialized) X(Finalized) X(Query_thread) X(Get_library_version) X(Error_class) \
    X(Comm_rank) X(Comm_size) X(Comm_test_inter) X(Comm_group) X(Comm_remote_group) \
    X(Comm_get_name) X(Comm_create_keyval) X(Comm_free_keyval) X(Comm_set_attr) X(Comm_get_attr) \
    X(Comm_set_errhandler) X(Group_rank) X(Group_size) X(Group_translate_ranks) X(Group_free) \
    X(Topo_test) X(Cartdim_get) X(Cart_shift) X(Graph_neighbors_count) \
    X(Dist_graph_neighbors_count) X(Win_create_keyval) X(Win_set_attr) X(Win_get_attr) \
    X(Type_size_x) X(Get_count) X(Get_elements_x) X(Test_cancelled) \
    X(Grequest_start) X(Grequest_complete)

/* Those that it calls only in an MPI that has them. */
#define PROF_MPI_OPTIONAL(X) X(Group_from_session_pset) X(Comm_f2c)

/* The objects whose addresses are Open MPI's predefined handles. */
#define PROF_MPI_OBJECTS(X) \
    X(ompi_mpi_comm_world) X(ompi_mpi_comm_self) X(ompi_mpi_comm_null) X(ompi_mpi_datatype_null) \
    X(ompi_mpi_byte) X(ompi_mpi_int) X(ompi_mpi_int64_t) X(ompi_mpi_op_min) X(ompi_mpi_op_no_op) \
    X(ompi_mpi_info_null) X(ompi_mpi_win_null) X(ompi_mpi_errors_return) X(ompi_request_null)

#define PROF_MPI_INDEX(name) PROF_MPI_##name,
#define PROF_MPI_INDEX_WITHOUT_ARITY(name, arity) PROF_MPI_##name,

enum prof_mpi_function {
    PROF_MPI_RECORDED(PROF_MPI_INDEX_WITHOUT_ARITY)
    PROF_MPI_RECORDED_COUNT,
    PROF_MPI_LAST_RECORDED = PROF_MPI_RECORDED_COUNT - 1,
    PROF_MPI_NEEDED(PROF_MPI_INDEX)
    PROF_MPI_NEEDED_END,
    PROF_MPI_LAST_NEEDED = PROF_MPI_NEEDED_END - 1,
    PROF_MPI_OPTIONAL(PROF_MPI_INDEX)
    PROF_MPI_FUNCTION_COUNT
};

enum prof_mpi_object {
    PROF_MPI_OBJECTS(PROF_MPI_INDEX)
    PROF_MPI_OBJECT_COUNT
};

/* clang-format on */

#endif
