#include "scenario.h"

void one_sided_calls(void)
{
    int *memory;
    MPI_Win window;
    MPI_Win_allocate(16 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                     &window);
    const int out[2] = {rank, rank};
    int in[8];

    MPI_Win_fence(0, window);
    MPI_Put(out, 2, MPI_INT, right, 0, 2, MPI_INT, window);
    expect("MPI_Put put whole", right, NONE, 8, 0);
    MPI_Put(out, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Get(in, 1, MPI_INT, left, 0, 1, MPI_INT, window);
    expect("MPI_Get get whole", left, NONE, 0, 4);
    MPI_Accumulate(out, 2, MPI_INT, right, 2, 2, MPI_INT, MPI_MAX, window);
    expect("MPI_Accumulate put whole", right, NONE, 8, 0);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    REQUIRE(memory[0] == left && in[0] == right);

    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(out, &in[1], MPI_INT, right, 4, MPI_MAX, window);
    expect("MPI_Fetch_and_op put whole", right, NONE, 4, 4);
    MPI_Get_accumulate(out, 2, MPI_INT, &in[2], 2, MPI_INT, right, 6, 2, MPI_INT, MPI_NO_OP,
                       window);
    expect("MPI_Get_accumulate get whole", right, NONE, 0, 8);
    MPI_Compare_and_swap(&out[0], &out[1], &in[4], MPI_INT, right, 8, window);
    expect("MPI_Compare_and_swap put whole", right, NONE, 8, 4);
    MPI_Request request;
    MPI_Rget(&in[5], 2, MPI_INT, left, 0, 2, MPI_INT, window, &request);
    expect("MPI_Rget get posted", left, NONE, 0, 8);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("MPI_Wait get completed", left, NONE, 0, 8);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}
