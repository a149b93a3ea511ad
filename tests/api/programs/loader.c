/* Has no prof of its own, but loads two libraries that do, and unloads the first while the
 * session that it made still runs. Usage: loader FIRST SECOND STORE */
#include "library.h"

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    void *first_handle = NULL;
    void *second_handle = NULL;
    const struct library *first = library_load(argv[1], &first_handle);
    const struct library *second = library_load(argv[2], &second_handle);
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[3]};
    if (first->create(&opts, &session) || second->start(session))
        return 1;
    first->work();
    second->work();
    dlclose(first_handle);
    second->work();
    dlclose(second_handle);
    return 0;
}
