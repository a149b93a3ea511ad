/* Things that correct programs do, and that a profiler inside them is apt to break. It does not
 * link prof, unless with ANNOTATES. Usage: guest CASE [WORD] */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef ANNOTATES
#include <prof/annotate.h>
#else
#define PROF_BEGIN(name)
#define PROF_END()
#endif

static const char *volatile word = "";

static void compute(void)
{
    PROF_BEGIN("compute");
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        for (volatile int spin = 0; spin < 10000; spin++)
            continue;
    PROF_END();
}

/* All that the process could notice of a guest, apart from its memory. */
static int show_self(void)
{
    compute();
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "Threads", 7) == 0 || strncmp(line, "Tracer", 6) == 0 ||
            (strncmp(line, "Sig", 3) == 0 && line[3] != 'Q'))
            fputs(line, stdout);
    struct dirent **entries;
    int count = scandir("/proc/self/fd", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        puts(entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    printf("single-threaded %d, children %d\n", __libc_single_threaded, waitpid(-1, NULL, WNOHANG));
    return !status || fclose(status);
}

static int take_high_descriptors(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        return 1;
    for (int descriptor = 250; descriptor < 270; descriptor++)
        dup2(ends[1], descriptor);
    close(ends[1]);
    compute();
    if (fork() == 0)
        _exit(write(256, "!", 1) != 1);
    for (int descriptor = 250; descriptor < 270; descriptor++)
        printf("%d ", close(descriptor));
    for (char byte; read(ends[0], &byte, 1) == 1;)
        putchar(byte);
    return 0;
}

static int forbid_opening_files(void)
{
    compute();
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    printf("%ld\n",
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program));
    for (int i = 0; i < 5; i++)
        compute();
    return 0;
}

static int leave_user_namespace(void)
{
    compute();
    printf("%d\n", unshare(CLONE_NEWUSER));
    compute();
    return 0;
}

static int run_true(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(execl("/bin/true", "true", NULL));
    waitpid(child, &status, 0);
    return status;
}

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): real programs do this */
static void end_in_handler(int number)
{
    if (strcmp(word, "exit") == 0)
        exit(3);
    if (strcmp(word, "reset") == 0)
        signal(number, SIG_DFL);
    if (strcmp(word, "exec") == 0) {
        execl("/dev/null", "fails", NULL);
        execl("/bin/echo", "echo", "executed", NULL);
    }
    _exit(strcmp(word, "fork") == 0 ? run_true() : 4);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

static int allocate_until_alarm(void)
{
    static void *volatile blocks[64];
    compute();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_in_handler}, NULL);
    ualarm(10000, 0);
    for (unsigned i = 0; i < UINT_MAX; i++) {
        free(blocks[i % 64]);
        blocks[i % 64] = malloc(2000 + i % 97 * 64);
    }
    return 1;
}

static void *load_for_ever(void *unused)
{
    for (void *library; (library = dlopen("libm.so.6", RTLD_NOW));)
        dlclose(library);
    return unused;
}

static int fork_beside_dlopen(void)
{
    compute();
    pthread_t thread;
    int status = pthread_create(&thread, NULL, load_for_ever, NULL);
    for (int i = 0; i < 100 && !status; i++)
        status = run_true();
    _exit(status != 0);
}

static _Atomic bool may_leave_loader;

static int stay_in_loader(struct dl_phdr_info *module, size_t size, void *has_lock)
{
    (void)module, (void)size;
    sem_post(has_lock);
    while (!may_leave_loader)
        usleep(1000);
    return 1;
}

static void *iterate(void *has_lock)
{
    dl_iterate_phdr(stay_in_loader, has_lock);
    return NULL;
}

/* The child inherits a lock of the loader's that nobody will release. */
static int fork_beside_iteration(void)
{
    compute();
    sem_t has_lock;
    pthread_t thread;
    sem_init(&has_lock, 0, 0);
    if (pthread_create(&thread, NULL, iterate, &has_lock) != 0)
        return 1;
    sem_wait(&has_lock);
    int status = run_true();
    may_leave_loader = true;
    pthread_join(thread, NULL);
    return status != 0;
}

/* Prints each signal that it gets, with its value, and ends at SIGRTMAX. */
static int show_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setlinebuf(stdout);
    printf("ready %d\n", getpid());
    for (siginfo_t signal = {0}; signal.si_signo != SIGRTMAX;)
        if (sigwaitinfo(&all, &signal) > 0)
            printf("got %d %d\n", signal.si_signo,
                   signal.si_code == SI_QUEUE ? signal.si_value.sival_int : 0);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {{"self", show_self},
                 {"descriptors", take_high_descriptors},
                 {"seccomp", forbid_opening_files},
                 {"unshare", leave_user_namespace},
                 {"handler", allocate_until_alarm},
                 {"dlopen", fork_beside_dlopen},
                 {"iterate", fork_beside_iteration},
                 {"signals", show_signals}};
    if (argc > 2)
        word = argv[2];
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 2;
}
