/* The floor: a CUPTI client that collects what prof does, and discards it unread. */
#ifndef BENCH_CUDA_BARE_CLIENT_H
#define BENCH_CUDA_BARE_CLIENT_H

#include <stdbool.h>

void bench_bare_client_start(bool with_api_calls);
void bench_bare_client_stop(bool with_api_calls);

#endif
