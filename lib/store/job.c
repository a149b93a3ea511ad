#include "store/job.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"
#include "base/sync.h"
#include "base/text.h"
#include "store/format/status.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_SIZE = PROF_RUN_KEY_SIZE,
    PLAIN_SIZE = 32,
    LONGEST_JOB = 512,
    LONGEST_KEY = 80,
    MOST_ATTEMPTS = 100000
};

/* Innermost launcher first: mpirun inside a Slurm allocation sets both its own and Slurm's. */
static const struct launcher {
    const char *job;
    const char *step; /* required too, since one batch job holds many runs */
    const char *rank;
} launchers[] = {
    {"PMIX_NAMESPACE", NULL, "PMIX_RANK"},
    {"OMPI_MCA_ess_base_jobid", NULL, "OMPI_COMM_WORLD_RANK"},
    {"PALS_APID", NULL, "PALS_RANKID"},
    {"ALPS_APP_ID", NULL, "ALPS_APP_PE"},
    {"FLUX_JOB_ID", NULL, "FLUX_TASK_RANK"},
    {"PMI_JOBID", NULL, "PMI_RANK"},
    {"PMI_KVSNAME", NULL, "PMI_RANK"},
    {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_PROCID"},
};

/* Forked children inherit these, and so join their parent's run. */
static pid_t first_pid;
static uint64_t first_unix_ns;
static _Atomic unsigned latest_attempt = 1;

__attribute__((constructor(101))) static void remember_origin(void)
{
    first_pid = getpid();
    first_unix_ns = prof_unix_now();
}

static int32_t first_number(char *const *environment, const char *const *names)
{
    for (; *names; names++) {
        const char *text = prof_variable_in(environment, *names);
        char *end;
        long value = text ? strtol(text, &end, 10) : -1;
        if (value >= 0 && value <= INT32_MAX && end != text)
            return (int32_t)value;
    }
    return -1;
}

/* A Flux instance that another launcher has started leaves that one's variables in its tasks. */
static bool is_flux_task(char *const *environment)
{
    return prof_variable_in(environment, "FLUX_TASK_RANK") &&
           !prof_variable_in(environment, "OMPI_COMM_WORLD_RANK");
}

int32_t prof_job_rank_in(char *const *environment)
{
    static const char *const usual[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    static const char *const under_flux[] = {"PMI_RANK", "FLUX_TASK_RANK", NULL};
    int32_t rank = first_number(environment, is_flux_task(environment) ? under_flux : usual);
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers && rank < 0; i++)
        rank = first_number(environment, (const char *const[]){launchers[i].rank, NULL});
    return rank;
}

int32_t prof_job_rank(void)
{
    return prof_job_rank_in(environ);
}

uint32_t prof_job_rank_count_in(char *const *environment)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE",
                                        "SLURM_STEP_NUM_TASKS", NULL};
    int32_t count = first_number(environment, names);
    return count > 0 ? (uint32_t)count : 0;
}

uint32_t prof_job_local_rank_count(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE", NULL};
    int32_t count = first_number(environ, names);
    return count > 0 ? (uint32_t)count : 1;
}

bool prof_job_is_launcher_variable(const char *assignment)
{
    static const char *const starts[] = {
        "OMPI_COMM_WORLD_", "OMPI_MCA_ess_", "PMI", "PALS_", "ALPS_", "FLUX_", "SLURM_"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(assignment, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void prof_run_key(const char *text, char key[PROF_RUN_KEY_SIZE])
{
    size_t length = strlen(text);
    size_t kept = length < LONGEST_KEY ? length : LONGEST_KEY;
    bool changed = kept < length;
    for (size_t i = 0; i < kept; i++) {
        char c = text[i];
        bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                     c == '-' || c == '_' || c == '.';
        key[i] = (char)(plain ? c : '_');
        changed |= !plain;
    }
    key[kept] = '\0';
    if (changed)
        snprintf(key + kept, NAME_SIZE - kept, "-%08x", prof_checksum(text, length));
}

static bool launcher_key(char *const *environment, char *text, size_t size)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *job = prof_variable_in(environment, launchers[i].job);
        const char *step =
            launchers[i].step ? prof_variable_in(environment, launchers[i].step) : "";
        bool is_outer = is_flux_task(environment) && strncmp(launchers[i].job, "FLUX", 4) != 0 &&
                        prof_variable_in(environment, "FLUX_JOB_ID");
        if (job && step && !is_outer) {
            snprintf(text, size, "%s%s%s", job, *step ? "." : "", step);
            return true;
        }
    }
    /* MPICH's and Intel's mpiexec name no job, but their ranks must still find each other. Their
     * jobs on one path are told apart as repeats are, which needs the same ranks in each. */
    if (prof_job_rank_in(environment) < 0 || !prof_variable_in(environment, "PMI_RANK"))
        return false;
    const char *filter = prof_variable_in(environment, "PROF_RANKS");
    snprintf(text, size, "pmi-%u-ranks%s%s", prof_job_rank_count_in(environment),
             filter ? "-only-" : "", filter ? filter : "");
    return true;
}

static void job_key(char *const *environment, char key[NAME_SIZE])
{
    char text[LONGEST_JOB];
    if (!launcher_key(environment, text, sizeof text)) {
        if (!first_pid)
            remember_origin();
        snprintf(text, sizeof text, "%ju-%d-%05x", (uintmax_t)(first_unix_ns / PROF_SECOND),
                 (int)first_pid, (unsigned)(first_unix_ns & 0xfffff));
    }
    prof_run_key(text, key);
}

/* 0, -EEXIST, or another error. */
static int make_part(const char *run_directory, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", run_directory, name) >= PATH_MAX - NAME_SIZE)
        return -ENAMETOOLONG;
    if (mkdir(run_directory, 0777) != 0 && errno != EEXIST)
        return -errno;
    return mkdir(path, 0777) == 0 ? 0 : -errno;
}

/* Takes a place beside the process that has, or will have, the plain name. */
static int join(const char *run_directory, const char *plain, uint32_t pid, char path[PATH_MAX])
{
    /* A process may open thousands of writers. Past a few, each tries a number of its own. */
    const unsigned counted_from_one = 16;
    static _Atomic unsigned later_counts;
    int error = -EEXIST;
    for (unsigned attempt = 1; error == -EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        unsigned count = attempt <= counted_from_one ? attempt : counted_from_one + ++later_counts;
        char name[NAME_SIZE];
        snprintf(name, sizeof name, count > 1 ? "%s-pid-%d-%u" : "%s-pid-%d", plain, (int)pid,
                 count);
        error = make_part(run_directory, name, path);
    }
    return error;
}

static bool is_held_by_another_process(const char *part_directory, uint32_t pid)
{
    struct prof_status status;
    prof_status_read(part_directory, &status);
    return status.state == PROF_PART_RUNNING && status.pid != pid;
}

static void plain_name(char *const *environment, char name[PLAIN_SIZE])
{
    int32_t rank = prof_job_rank_in(environment);
    snprintf(name, PLAIN_SIZE, rank >= 0 ? "rank-%d" : "main", rank);
}

static bool name_run_directory(const char *store, const char *key, unsigned attempt,
                               char directory[PATH_MAX])
{
    return snprintf(directory, PATH_MAX,
                    attempt > 1 ? "%s/" PROF_RUN_PREFIX "%s+%u" : "%s/" PROF_RUN_PREFIX "%s", store,
                    key, attempt) < PATH_MAX;
}

static bool has_part(const char *store, const char *key, unsigned attempt, const char *plain)
{
    char directory[PATH_MAX];
    char part[PATH_MAX];
    return name_run_directory(store, key, attempt, directory) &&
           snprintf(part, sizeof part, "%s/%s", directory, plain) < PATH_MAX &&
           access(part, F_OK) == 0;
}

/* The last of the job's runs that has a part of that name, or 1. They are numbered without gaps. */
static unsigned last_attempt(const char *store, const char *key, const char *plain)
{
    unsigned last = 1;
    unsigned step = 1;
    for (; step < MOST_ATTEMPTS && has_part(store, key, last + step, plain); step *= 2)
        last += step;
    while (step /= 2)
        last += has_part(store, key, last + step, plain) ? step : 0;
    return last;
}

bool prof_job_next_run(const char *store, char directory[PATH_MAX])
{
    char *const *environment = environ;
    char text[LONGEST_JOB];
    if (prof_job_rank_in(environment) < 0 || !launcher_key(environment, text, sizeof text))
        return false;
    char key[NAME_SIZE];
    char plain[PLAIN_SIZE];
    prof_run_key(text, key);
    plain_name(environment, plain);
    for (unsigned attempt = last_attempt(store, key, plain); attempt < MOST_ATTEMPTS; attempt++) {
        char part[PATH_MAX];
        if (!name_run_directory(store, key, attempt, directory) ||
            snprintf(part, sizeof part, "%s/%s", directory, plain) >= PATH_MAX)
            return false;
        if (access(part, F_OK) != 0 || is_held_by_another_process(part, (uint32_t)getpid()))
            return true;
    }
    return false;
}

/* NULL unless it is a run of this store. */
static const char *inherited_run_directory(char *const *environment, const char *store)
{
    const char *directory = prof_variable_in(environment, PROF_RUN_FOLDER_VARIABLE);
    const char *name = directory ? strrchr(directory, '/') : NULL;
    bool is_ours = name && (size_t)(name - directory) == strlen(store) &&
                   strncmp(directory, store, strlen(store)) == 0 &&
                   strncmp(name + 1, PROF_RUN_PREFIX, strlen(PROF_RUN_PREFIX)) == 0;
    return is_ours ? directory : NULL;
}

static int enter(const char *run_directory, const char *plain, uint32_t pid, bool is_child,
                 char path[PATH_MAX])
{
    int error = is_child ? -EEXIST : make_part(run_directory, plain, path);
    return error == -EEXIST ? join(run_directory, plain, pid, path) : error;
}

/* Job ids repeat, and one job step may run a program twice. Finding our own place taken by a
 * finished process means just that, and every rank then moves on to the same next name. */
static int enter_next_run(const char *store, const char *key, const char *plain, uint32_t pid,
                          char path[PATH_MAX])
{
    for (unsigned attempt = last_attempt(store, key, plain); attempt < MOST_ATTEMPTS; attempt++) {
        char run_directory[PATH_MAX];
        if (!name_run_directory(store, key, attempt, run_directory))
            return -ENAMETOOLONG;
        int error = make_part(run_directory, plain, path);
        if (error == -EEXIST && is_held_by_another_process(path, pid))
            error = join(run_directory, plain, pid, path);
        if (error != -EEXIST) {
            latest_attempt = attempt;
            return error;
        }
    }
    return -EEXIST;
}

static int claim(const char *store, const char *run, const struct prof_part_subject *subject,
                 char path[PATH_MAX])
{
    char *const *environment = subject ? subject->environment : environ;
    uint32_t pid = subject ? subject->pid : (uint32_t)getpid();
    run = run && *run ? run : prof_variable_in(environment, "PROF_RUN_ID");
    char plain[PLAIN_SIZE];
    plain_name(environment, plain);
    bool is_child = subject ? subject->is_child : first_pid && getpid() != first_pid;
    const char *inherited = run ? NULL : inherited_run_directory(environment, store);
    if (inherited)
        return enter(inherited, plain, pid, is_child, path);

    char key[NAME_SIZE];
    if (run)
        prof_run_key(run, key);
    else
        job_key(environment, key);
    if (!run && !is_child)
        return enter_next_run(store, key, plain, pid, path);
    char run_directory[PATH_MAX];
    return name_run_directory(store, key, run ? 1 : latest_attempt, run_directory)
               ? enter(run_directory, plain, pid, is_child, path)
               : -ENAMETOOLONG;
}

int prof_claim_part(const char *store, const char *run, const struct prof_part_subject *subject,
                    char **directory)
{
    if (!*store)
        return PROF_FAIL(EINVAL, "the store's path is empty");
    /* Absolute, since the host may change its working directory. */
    char absolute[PATH_MAX];
    char path[PATH_MAX];
    int error = prof_make_directories(store);
    if (!error && !realpath(store, absolute))
        error = -errno;
    if (!error)
        error = claim(absolute, run, subject, path);
    if (!error && !(*directory = strdup(path))) {
        rmdir(path);
        error = -ENOMEM;
    }
    return error ? PROF_FAIL_SYSTEM(-error, "cannot create the store %s", store) : 0;
}
