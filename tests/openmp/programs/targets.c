/* Target constructs. It fails unless they compute what they should, or it is built UNCHECKED. */
#include <omp.h>

#define COUNT 1000

static double values[COUNT];

static int copy_by_hand(void)
{
    void *memory = omp_target_alloc(16, 0);
    int error = omp_target_memcpy(memory, values, 16, 0, 0, 0, omp_get_initial_device());
    omp_target_free(memory, 0);
    return error;
}

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
#pragma omp target data map(to : values) device(1) /* at: data */
    {
        for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for device(1) /* at: loop */
            for (int i = 0; i < COUNT; i++)
                values[i] *= 2;
        }
#pragma omp target nowait device(1) /* at: nowait */
        values[3] += 1;
#pragma omp taskwait
#pragma omp target update from(values [0:10]) device(1) /* at: update */
    }
#ifndef UNCHECKED
    if (values[3] != 25 || values[10] != 10)
        return 1;
#endif
    return copy_by_hand();
}
