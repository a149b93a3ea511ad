/* A program with no session of its own, and a linked-in tool of priority 0. */
#include <prof/prof.h>
#include <stdio.h>

static int initialize(uint32_t version, void *user)
{
    (void)version;
    (void)user;
    puts("start linked");
    return 0;
}

static void finalize(void *user)
{
    (void)user;
    puts("end linked");
}

int main(void)
{
    prof_tool tool = {.size = sizeof tool,
                      .name = "linked",
                      .version = PROF_VERSION,
                      .initialize = initialize,
                      .finalize = finalize};
    if (prof_tool_register(&tool))
        return 1;
    for (int i = 0; i < 100; i++) {
        PROF_SCOPE("step");
    }
    return 0;
}
