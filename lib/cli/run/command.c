/* prof run: records a command, or a running process, from outside. */
#include "cli/command.h"
#include "cli/run/run.h"

extern const struct prof_command prof_run_command;

static const struct prof_command *with_options(void)
{
    static const struct prof_option output = {"output", 'o', "STORE", "where to record; required"};
    static const struct prof_option pid = {"pid", 'p', "PID",
                                           "attach to this running process in place of a command"};
    static struct prof_option options[PROF_MAX_SETTINGS];
    static struct prof_command command;
    command = prof_run_command;
    command.options[0] = &output;
    command.options[1] = &pid;
    for (size_t i = 0; prof_setting_at(i) && i + 3 < PROF_MAX_OPTIONS; i++) {
        const struct prof_setting *setting = prof_setting_at(i);
        options[i] =
            (struct prof_option){setting->name, 0, setting->type->placeholder, setting->help};
        command.options[i + 2] = &options[i];
    }
    return &command;
}

static int run(char *const *words)
{
    struct prof_run_request request;
    int status = prof_run_parse(words, &request);
    if (!status && request.wants_help)
        prof_help_command(&prof_run_command);
    if (status || request.wants_help)
        return status;
    status = prof_run_check_settings(&request);
    if (status)
        return status;
    if (request.pid)
        return prof_run_attach(&request);
    struct prof_run_launch launch;
    status = prof_run_prepare(&request, &launch);
    return status ? status : prof_run_supervise(&launch);
}

const struct prof_command prof_run_command = {
    .name = "run",
    .summary = "Profile an unmodified program and its children",
    .description =
        "Runs COMMAND, and records it and every process that it starts from outside, as one run "
        "of STORE. It ends as COMMAND does, once the store is complete. With --pid it samples a "
        "running process until that ends, or until Ctrl-C. Each option but these two is also a "
        "variable, as in PROF_CPU_SAMPLE=1000; the option wins. A switch is turned off as in "
        "--threads=off.",
    .examples = {"prof run -o run.prof --cpu-sample 1000 -- ./solver input.dat",
                 "mpirun -n 4 prof run -o run.prof --mpi -- ./solver",
                 "prof run -o run.prof --gpu -- python train.py"},
    .operands = {"--", "COMMAND..."},
    .run_words = run,
    .with_options = with_options,
};
