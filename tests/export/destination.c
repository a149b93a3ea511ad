/* The atomic output, in the states that the command passes through too quickly. */
#include "export/destination.h"
#include "export/cleanup.h"

#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *listing(void)
{
    const char *line = "cd \"$0\" && find . -mindepth 1 | LC_ALL=C sort | xargs";
    return RUN("sh", "-c", line, scratch_path("out")).out;
}

static bool has_anchor(const char *folder)
{
    return path_exists(scratch_text("%s/anchor", folder));
}

static int draft_folder(struct prof_destination *destination, const char *file)
{
    const struct prof_destination_rules rules = {PROF_DESTINATION_FOLDER, has_anchor};
    mkdir(scratch_path("out"), 0777);
    int err = prof_destination_open(destination, scratch_path("out/archive/"), rules, NULL);
    if (!err) {
        REQUIRE(mkdir(scratch_text("%s/inner", destination->path), 0777) == 0);
        write_file(scratch_text("%s/%s", destination->path, file), "", 0);
    }
    return err;
}

static void make_folder(const char *file)
{
    struct prof_destination destination;
    ASSERT_OK(draft_folder(&destination, file));
    ASSERT_OK(prof_destination_commit(&destination));
    prof_destination_close(&destination);
}

Test(destination, replaces_only_a_folder_of_earlier_output)
{
    make_folder("anchor");
    make_folder("inner/notes");
    ASSERT_TEXT(listing(), "./archive ./archive/inner ./archive/inner/notes\n");
    struct prof_destination destination;
    ASSERT_FAILS(draft_folder(&destination, "anchor"), -ENOTEMPTY);

    remove_tree(scratch_path("out/archive/inner"));
    write_file(scratch_path("out/archive/.hidden"), "", 0);
    ASSERT_FAILS(draft_folder(&destination, "anchor"), -ENOTEMPTY);
    ASSERT_TEXT(listing(), "./archive ./archive/.hidden\n");
}

Test(destination, looks_again_before_it_replaces)
{
    struct prof_destination destination;
    ASSERT_OK(draft_folder(&destination, "anchor"));
    REQUIRE(mkdir(scratch_path("out/archive"), 0777) == 0);
    write_file(scratch_path("out/archive/notes"), "", 0);
    ASSERT_FAILS(prof_destination_commit(&destination), -ENOTEMPTY);
    prof_destination_close(&destination);
    ASSERT_TEXT(listing(), "./archive ./archive/notes\n");
}

Test(destination, outside_the_command_it_handles_no_signal)
{
    signal(SIGTERM, SIG_DFL);
    struct prof_destination destination;
    ASSERT_OK(draft_folder(&destination, "anchor"));
    cr_assert(signal(SIGTERM, SIG_DFL) == SIG_DFL);
    prof_destination_close(&destination);
}

Test(destination, a_signal_removes_the_draft_and_still_ends_the_process)
{
    make_folder("anchor");
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        pid_t child = fork();
        if (child == 0) {
            signal(signals[i], SIG_DFL);
            signal(SIGUSR1, SIG_IGN);
            prof_cleanup_on_signals();
            struct prof_destination destination;
            REQUIRE(draft_folder(&destination, "inner/half") == 0);
            raise(SIGUSR1);
            REQUIRE(path_exists(destination.path));
            raise(signals[i]);
            _exit(0);
        }
        int status = 0;
        REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        ASSERT_EQ(WTERMSIG(status), signals[i]);
        ASSERT_TEXT(listing(), "./archive ./archive/anchor ./archive/inner\n");
    }
}
