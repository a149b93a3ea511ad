#include "export/cleanup.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

enum {
    SIGNAL_COUNT = sizeof signals / sizeof *signals,
    DEEPEST = 8
};

/* As getdents64(2) fills it in. */
struct folder_entry {
    uint64_t inode;
    int64_t next;
    unsigned short size;
    unsigned char type;
    char name[];
};

static bool handles_signals;
static const char *volatile watched;
static struct sigaction earlier[SIGNAL_COUNT];

/* Makes only system calls, since it runs in a signal handler. It follows no link. */
static void remove_tree(int parent, const char *name, int depth) /* NOLINT(misc-no-recursion) */
{
    if (unlinkat(parent, name, 0) == 0 || depth == DEEPEST)
        return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    _Alignas(struct folder_entry) char entries[2048] = {0};
    long size;
    while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct folder_entry *entry = (const void *)(entries + at);
            if (strcmp(entry->name, ".") != 0 && strcmp(entry->name, "..") != 0)
                remove_tree(folder, entry->name, depth + 1);
            at += entry->size;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void clean_up_and_end(int signal_number)
{
    remove_tree(AT_FDCWD, watched, 0);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static sigset_t ending_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaddset(&set, signals[i]);
    return set;
}

sigset_t prof_cleanup_hold(void)
{
    const sigset_t set = ending_signals();
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &set, &mask);
    return mask;
}

void prof_cleanup_release(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

void prof_cleanup_on_signals(void)
{
    handles_signals = true;
}

void prof_cleanup_watch(const char *folder)
{
    if (!handles_signals)
        return;
    watched = folder;
    const struct sigaction action = {.sa_handler = clean_up_and_end, .sa_mask = ending_signals()};
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        /* One that is ignored, as under nohup, or has a handler does not end the process. */
        sigaction(signals[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}

void prof_cleanup_now(const char *folder)
{
    remove_tree(AT_FDCWD, folder, 0);
    for (size_t i = 0; i < SIGNAL_COUNT && handles_signals; i++)
        sigaction(signals[i], &earlier[i], NULL);
}
