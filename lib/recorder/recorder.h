/* The recorder of `prof run`: one process that follows a whole process tree from outside, samples
 * it, drains the rings of those that annotate, and writes a part for each that records anything. */
#ifndef PROF_RECORDER_RECORDER_H
#define PROF_RECORDER_RECORDER_H

#include "capture/protocol.h"
#include "session/settings/settings.h"

#define PROF_HUB_ADDRESS_SIZE 48

/* Makes the memory through which clients find the recorder, and gives the value for their
 * variable. It lasts while any process has it mapped. Fails with a message. */
int prof_hub_create(struct prof_hub **result, char address[PROF_HUB_ADDRESS_SIZE]);

/* What the recorder and the process that waits for the command say over their socket. */
enum prof_recorder_news {
    PROF_RECORDER_IS_READY = 'R', /* the command may start */
    PROF_RECORDER_IS_BUSY = 'B',  /* a sign of life while it completes the store */
    PROF_RECORDER_LEAVES = 'L',   /* the store is complete */
    PROF_RECORDER_STAYS = 'S'     /* so it is for what has ended, but some of the tree lives on */
};

struct prof_command_end {
    int wait_status;
    bool was_executed;
    bool was_killed; /* `prof run` was, but not its group; the recorder is to kill the command */
};

struct prof_recorder_opts {
    const char *store;    /* absolute */
    uint32_t pid;         /* the root of the tree */
    struct prof_hub *hub; /* NULL to do without clients */
    /* With a command, the socket. If it is closed before the command's end has come over it, the
     * recorder kills the command. Without one, the recorder leaves once this can be read. */
    int control;
    /* Not 0 if the command leads a group that stands for that of `prof run`: a member of the
     * latter. What stops or kills it is done to the former. */
    uint32_t witness;
    char *const *command; /* what the root is about to execute; NULL if it is running already */
};

/* Records with the settings of this process's environment, until the tree has ended. Call once, in
 * a process that does nothing else. Fails with a message. */
int prof_recorder_run(const struct prof_recorder_opts *opts);

/* Whether this user may attach to that running process. Fails with a message. */
int prof_recorder_check_access(uint32_t pid);

/* Whether the settings ask for CPU samples that the recorder cannot take from outside. */
bool prof_recorder_cannot_sample(const struct prof_settings *settings);

/* Whether they ask for counters of devices whose agent ids only GPU tracing, inside, can give. */
bool prof_recorder_cannot_count(const struct prof_settings *settings);

/* Whether a program of that name and first argument (or NULL) only starts ranks. It and its helpers
 * are not recorded, since their parts would dilute the job's. */
bool prof_is_launcher(const char *program, const char *argument);

#endif
