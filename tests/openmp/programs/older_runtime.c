/* Usage: older_runtime STORE plain|none
 * Stands in for an offloading runtime that has only the target callbacks of OpenMP 5.0, or none. */
#include <prof/prof.h>

#include <stdbool.h>
#include <string.h>

enum {
    TARGET = 8,
    DATA_OPERATION = 9,
    SUBMIT = 10,
    NEVER = 1,
    ALWAYS = 5,
    DEVICE = 2,
    HOST = 4
};

typedef void function(void);
typedef void target_function(int kind, int endpoint, int device, void *task, uint64_t id,
                             const void *address);
typedef void data_function(uint64_t target, uint64_t id, int operation, void *from, int from_device,
                           void *to, int to_device, size_t bytes, const void *address);
typedef void submit_function(uint64_t target, uint64_t id, unsigned teams);

struct tool {
    int (*initialize)(function *(*lookup)(const char *), int initial_device, void *data);
};
struct tool *ompt_start_tool(unsigned version, const char *runtime);

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): as in libomptarget */
__attribute__((visibility("default"))) const char __tgt_register_lib = 0;

static function *callbacks[SUBMIT + 1];
static bool has_targets;

static int set_callback(int event, function *callback)
{
    if (!has_targets || event < TARGET || event > SUBMIT)
        return NEVER;
    callbacks[event] = callback;
    return ALWAYS;
}

static function *look_up(const char *name)
{
    return strcmp(name, "ompt_set_callback") == 0 ? (function *)set_callback : NULL;
}

int main(int argc, char **argv)
{
    prof_session_opts opts = {.size = sizeof opts, .store = argv[1]};
    prof_session *session;
    if (argc != 3 || prof_session_create(&opts, &session) || prof_session_start(session))
        return 1;
    has_targets = strcmp(argv[2], "plain") == 0;
    if (!ompt_start_tool(201811, "older")->initialize(look_up, HOST, NULL))
        return 1;
    if (has_targets) {
        ((target_function *)callbacks[TARGET])(1, 1, DEVICE, NULL, 1, NULL);
        ((data_function *)callbacks[DATA_OPERATION])(1, 2, 2, NULL, HOST, NULL, DEVICE, 4096, NULL);
        ((submit_function *)callbacks[SUBMIT])(1, 3, 1);
        ((target_function *)callbacks[TARGET])(1, 2, DEVICE, NULL, 1, NULL);
    }
    return prof_session_destroy(session) != 0;
}
