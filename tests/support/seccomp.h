/* Standing in for a container's policy, or an old kernel. */
#ifndef TESTS_SUPPORT_SECCOMP_H
#define TESTS_SUPPORT_SECCOMP_H

/** From now on the call fails with `error`, on this thread and in all that it starts. Skips the
 *  test where no filter can be installed. */
void refuse_system_call(unsigned number, unsigned error);

#endif
