#include "support/machine.h"

#include "support/check.h"

#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

#ifdef __OPTIMIZE__
#define OPTIMISATION "optimised"
#else
#define OPTIMISATION "NOT OPTIMISED, so the times mean nothing"
#endif

bool bench_read_field(const char *path, const char *key, char *value, size_t capacity)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;

    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *start = line + strlen(key);
        start += strspn(start, " \t:");
        snprintf(value, capacity, "%.*s", (int)strcspn(start, "\n"), start);
        found = true;
    }
    fclose(file);
    return found;
}

static bool read_first_line(const char *path, char *line, size_t capacity)
{
    return bench_read_field(path, "", line, capacity);
}

/* cpu.max holds "QUOTA PERIOD", or "max PERIOD" when there is no quota. */
static unsigned long quota_in_cpus(void)
{
    char line[64];
    if (!read_first_line("/sys/fs/cgroup/cpu.max", line, sizeof line))
        return ULONG_MAX;
    char *rest = NULL;
    unsigned long quota = strtoul(line, &rest, 10);
    unsigned long period = strtoul(rest, NULL, 10);
    return quota && period ? (quota + period - 1) / period : ULONG_MAX;
}

unsigned bench_cpu_count(void)
{
    cpu_set_t allowed;
    unsigned long cpus = (unsigned long)sysconf(_SC_NPROCESSORS_ONLN);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cpus = (unsigned long)CPU_COUNT(&allowed);
    unsigned long quota = quota_in_cpus();
    return (unsigned)(quota < cpus ? quota : cpus);
}

const char *bench_too_few_cpus(unsigned needed)
{
    static char reason[64];
    unsigned cpus = bench_cpu_count();
    if (cpus >= needed)
        return NULL;
    snprintf(reason, sizeof reason, "needs %u CPUs, has %u", needed, cpus);
    return reason;
}

static bool is_inside(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 &&
           (length == 1 || path[length] == '/' || path[length] == '\0');
}

static void find_filesystem(const char *path, char *type, size_t capacity)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return;
    size_t longest = 0;
    for (const struct mntent *mount = getmntent(mounts); mount; mount = getmntent(mounts)) {
        if (is_inside(path, mount->mnt_dir) && strlen(mount->mnt_dir) >= longest) {
            longest = strlen(mount->mnt_dir);
            snprintf(type, capacity, "%s", mount->mnt_type);
        }
    }
    endmntent(mounts);
}

/* These change what the library does, so they belong with the figures. */
static void print_prof_environment(void)
{
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "PROF_", strlen("PROF_")) == 0)
            printf("Setting: %s\n", *variable);
    }
}

void bench_machine_print(const char *scratch)
{
    char model[128] = "unknown processor";
    char smt[8] = "";
    char filesystem[64] = "an unknown filesystem";
    double load = 0;
    struct utsname system;

    bench_read_field("/proc/cpuinfo", "model name", model, sizeof model);
    read_first_line("/sys/devices/system/cpu/smt/active", smt, sizeof smt);
    find_filesystem(scratch, filesystem, sizeof filesystem);
    getloadavg(&load, 1);
    bench_check_system(uname(&system), "uname");

    printf("Machine: %s, %u CPUs%s, load %.1f; %s %s %s; writing to %s\n", model, bench_cpu_count(),
           smt[0] == '1' ? " (hardware threads that share cores)" : "", load, system.sysname,
           system.release, system.machine, filesystem);
    printf("Build: %s, %s\n", COMPILER, OPTIMISATION);
    print_prof_environment();
}
