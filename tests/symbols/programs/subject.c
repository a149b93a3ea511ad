/* Usage: subject [library PATH before|after | generated]
 * Spends a tenth of a second of CPU time in itself, in a library that it deletes before or after
 * that, or in generated code. With LIBRARY defined, this file is that library. With LINKED, it
 * samples itself into run.prof. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef LINKED
#include <prof/session.h>
#endif

#ifndef WORK
#define WORK work
#endif

void WORK(long rounds);

__attribute__((noinline)) void WORK(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        continue;
}

#ifndef LIBRARY
__attribute__((noinline)) static void drive(void (*function)(long))
{
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        function(1000000);
    /* The recorder looks at samples some time after they were taken. */
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
}

static int run_library(const char *path, int deletes_first)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library || (deletes_first && unlink(path) != 0))
        return 1;
    drive((void (*)(long))dlsym(library, "in_library"));
    return !deletes_first && unlink(path) != 0;
}

static int run_generated(void)
{
    /* x86-64: push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                         0xcf, 0x75, 0xfb, 0x5d, 0xc3};
    void *page =
        mmap(NULL, sizeof code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED ||
        mprotect(memcpy(page, code, sizeof code), sizeof code, PROT_READ | PROT_EXEC) != 0)
        return 1;
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    if (!map)
        return 1;
    fprintf(map, "%lx %zx generated stencil\n", (unsigned long)page, sizeof code);
    fclose(map);
    puts(path);
    drive((void (*)(long))page);
    return 0;
}

int main(int argc, char **argv)
{
#ifdef LINKED
    /* The exit stops the session. The store's path is relative to a directory that it has left. */
    static prof_session *session;
    prof_session_opts opts = {
        .size = sizeof opts, .store = "run.prof", .settings = "cpu-sample = 1000"};
    if (argc != 4 || prof_session_create(&opts, &session) || prof_session_start(session))
        return 1;
    const int status = run_library(argv[2], strcmp(argv[3], "before") == 0);
    return status || chdir("/") != 0;
#endif
    if (argc == 4)
        return run_library(argv[2], strcmp(argv[3], "before") == 0);
    if (argc == 2)
        return run_generated();
    drive(WORK);
    return 0;
}
#endif
