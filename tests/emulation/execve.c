/* Lets a test program that runs under an emulator start others for the same processor, where the
 * kernel has not been told of the emulator. Criterion needs that: it starts each test anew. */
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int execve(const char *path, char *const argv[], char *const envp[])
{
    syscall(SYS_execve, path, argv, envp);
    if (errno != ENOEXEC)
        return -1;

    const char *const emulator[] = {EMULATOR, path};
    size_t count = 1;
    while (argv[count])
        count++;
    /* On the stack, since the caller may have just forked. */
    const char *words[sizeof emulator / sizeof *emulator + count];
    memcpy(words, emulator, sizeof emulator);
    memcpy(words + sizeof emulator / sizeof *emulator, argv + 1, count * sizeof *argv);
    return execvpe(words[0], (char *const *)words, envp);
}
