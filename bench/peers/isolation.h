/* Namespaces that keep a daemon apart from the machine.
 *
 * LTTng needs them: its daemon always opens a TCP port, ignores LTTNG_HOME when it runs as root,
 * and a traced program also registers with the system's daemon, whose sessions could record it.
 */
#ifndef BENCH_ISOLATION_H
#define BENCH_ISOLATION_H

/* Inside: an empty directory with a short path, as Unix sockets need, and the scratch directory. */
#define BENCH_ISOLATED_HOME "/run/home"
#define BENCH_ISOLATED_SCRATCH "/run/scratch"

/* Makes this single-threaded process an ordinary user without a network, with an empty /run and
 * /dev/shm. All of that goes when its last child does. Returns 0 or an errno value. */
int bench_isolate(void);

#endif
