/* Knows nothing of prof. Two threads work in step, until the file that it is given exists. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static bool is_done;

__attribute__((noinline)) static void produce(void)
{
    for (volatile uint64_t i = 0; i < 1000000;)
        i = i + 1;
}

__attribute__((noinline)) static void consume(void)
{
    for (volatile uint64_t i = 0; i < 3000000;)
        i = i + 3;
}

static void *run_consumer(void *unused)
{
    for (bool goes_on = true; goes_on;) {
        consume();
        pthread_barrier_wait(&barrier);
        goes_on = !is_done;
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t consumer;
    pthread_barrier_init(&barrier, NULL, 2);
    if (argc != 2 || pthread_create(&consumer, NULL, run_consumer, NULL))
        return 1;
    while (!is_done) {
        produce();
        is_done = access(argv[1], F_OK) == 0;
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    puts("finished");
    return pthread_join(consumer, NULL);
}
