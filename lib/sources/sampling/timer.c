#include "sources/sampling/timer.h"

#include "base/clock.h"
#include "base/sync.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 1 << 20,
    /* Room for the control page, and the steps in which a stack is read. */
    PAGE = 4096,
    MOST_STACK_PAGES = UINT16_MAX / PAGE + 2,
    /* Not one of perf's types, so the reader skips it. */
    RECORD_PADDING = 0,
    /* glibc's SIGSETXID. */
    BORROWED_SIGNAL = 33,
    /* The kinds of CPU clock, as the kernel numbers them. */
    USER_TIME = 1,
    SCHEDULER_TIME = 2
};

/* A thread that has run this long without a signal is not getting any. */
#define LONGEST_SILENCE_NS (100 * PROF_MILLISECOND)

/* struct sigaction as the system call takes it, on x86-64 and AArch64. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* Never freed, since a late signal still points at it. */
struct prof_timer {
    _Atomic uint32_t tid; /* 0 while it is closed */
    _Atomic unsigned handlers;
    _Atomic uint64_t losses;
    _Atomic uint64_t signals;
    uint64_t signals_seen;
    uint64_t user_ns_seen; /* the thread's user time when `signals` was last seen to grow */
    struct prof_perf_buffer buffer;
    struct prof_sample_plan plan;
    int id;
    struct prof_timer *next_spare;
};

static _Atomic(void (*)(int, siginfo_t *, void *)) libc_handler;
static struct prof_timer *spares;

/* The kernel does the copying, and stops at the first page that is not there. */
static uint64_t copy_stack(uint32_t tid, uint64_t from, void *to, size_t size)
{
    struct iovec pages[MOST_STACK_PAGES];
    unsigned long count = 0;
    for (uint64_t at = from; at < from + size; count++) {
        uint64_t end = (at / PAGE + 1) * PAGE;
        end = end < from + size ? end : from + size;
        pages[count] = (struct iovec){(void *)(uintptr_t)at, end - at};
        at = end;
    }
    long copied =
        syscall(SYS_process_vm_readv, tid, &(struct iovec){to, size}, 1UL, pages, count, 0UL);
    return copied > 0 ? (uint64_t)copied : 0;
}

static void write_sample(struct prof_timer *timer, uint64_t periods, const ucontext_t *context)
{
    const struct prof_perf_buffer *buffer = &timer->buffer;
    uint64_t size = prof_raw_sample_size(&timer->plan);
    uint64_t head = buffer->control->data_head;
    uint64_t to_end = buffer->size - head % buffer->size;
    uint64_t padding = to_end < size ? to_end : 0;
    /* Acquire pairs with the release in prof_buffer_release(). */
    uint64_t tail = __atomic_load_n(&buffer->control->data_tail, __ATOMIC_ACQUIRE);
    if (head + padding + size - tail > buffer->size) {
        timer->losses++;
        return;
    }
    if (padding)
        *(struct perf_event_header *)(void *)(buffer->data + head % buffer->size) =
            (struct perf_event_header){RECORD_PADDING, 0, (uint16_t)padding};
    head += padding;

    struct prof_raw_sample *sample = (void *)(buffer->data + head % buffer->size);
    sample->header =
        (struct perf_event_header){PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (uint16_t)size};
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    sample->time_ns = (uint64_t)now.tv_sec * PROF_SECOND + (uint64_t)now.tv_nsec;
    sample->period_ns = periods * timer->plan.period_ns;
    sample->abi = PERF_SAMPLE_REGS_ABI_64;
    for (size_t i = 0; i < PROF_REGISTER_COUNT; i++)
        sample->registers[i] = prof_context_register(context, prof_register_at(i));
    sample->stack_room = timer->plan.stack_bytes;
    uint64_t *stack = (uint64_t *)(sample + 1);
    stack[sample->stack_room / sizeof *stack] = copy_stack(
        timer->tid, prof_context_register(context, PROF_REGISTER_SP), stack, sample->stack_room);
    /* Release pairs with the acquire in prof_buffer_head(). */
    __atomic_store_n(&buffer->control->data_head, head + size, __ATOMIC_RELEASE);
}

/* No allocation and no lock: only stores to this thread's buffer, and raw system calls. A sanitizer
 * does not know of this handler, which may have interrupted its own wrappers. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER) {
        libc_handler(number, info, context);
        return;
    }
    int saved_errno = errno;
    struct prof_timer *timer = info->si_value.sival_ptr;
    /* Sequentially consistent with prof_timer_close(): either it sees us, or we see it closed. */
    timer->handlers++;
    /* The kernel looks at CPU clocks only at its ticks, so several periods may have passed. */
    if (timer->tid == (uint32_t)syscall(SYS_gettid)) {
        timer->signals++;
        write_sample(timer, 1 + (uint64_t)info->si_overrun, context);
    }
    timer->handlers--;
    errno = saved_errno;
}

bool prof_timer_claim_signal(void)
{
    struct kernel_action action;
    if (syscall(SYS_rt_sigaction, BORROWED_SIGNAL, NULL, &action, sizeof action.mask) != 0)
        return false;
    if (action.handler == on_signal)
        return true;
    /* glibc has installed its handler by the time that a second thread runs, as this one is. */
    if (SIGRTMIN <= BORROWED_SIGNAL || !(action.flags & SA_SIGINFO) ||
        (uintptr_t)action.handler <= (uintptr_t)SIG_IGN)
        return false;
    libc_handler = action.handler;
    action.handler = on_signal;
    action.flags |= SA_RESTART | SA_ONSTACK;
    /* A handler of the host's might never return to ours. */
    action.mask = UINT64_MAX;
    return syscall(SYS_rt_sigaction, BORROWED_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

/* As pthread_getcpuclockid() makes it, which needs a pthread_t that found threads do not give. */
static clockid_t cpu_clock_of(uint32_t tid, uint32_t kind)
{
    const uint32_t per_thread = 4;
    return (clockid_t)(~tid << 3 | per_thread | kind);
}

/* System calls, since before glibc 2.34 the functions would add librt to every link. */
static int arm(struct prof_timer *timer, uint32_t tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = BORROWED_SIGNAL,
                             .sigev_value.sival_ptr = timer};
    event._sigev_un._tid = (pid_t)tid;
    if (syscall(SYS_timer_create, cpu_clock_of(tid, SCHEDULER_TIME), &event, &timer->id) != 0)
        return errno == EINVAL ? -ESRCH : -errno;
    timer->tid = tid;
    struct timespec period = prof_timespec_of(timer->plan.period_ns);
    long result =
        syscall(SYS_timer_settime, timer->id, 0, &(struct itimerspec){period, period}, NULL);
    return result == 0 ? 0 : -errno;
}

int prof_timer_open(const struct prof_sample_plan *plan, uint32_t tid, struct prof_timer **timer,
                    struct prof_perf_buffer *buffer)
{
    if (!spares)
        spares = calloc(1, sizeof *spares);
    uint8_t *memory = spares ? mmap(NULL, PAGE + BUFFER_SIZE, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                             : MAP_FAILED;
    if (memory == MAP_FAILED)
        return -ENOMEM;
    *buffer = (struct prof_perf_buffer){(void *)memory, memory + PAGE, BUFFER_SIZE};
    struct prof_timer *taken = spares;
    spares = taken->next_spare;
    taken->buffer = *buffer;
    taken->plan = *plan;
    taken->losses = 0;
    taken->signals_seen = taken->signals;
    taken->user_ns_seen = prof_read_clock(cpu_clock_of(tid, USER_TIME));
    int error = arm(taken, tid);
    if (error)
        prof_timer_close(taken);
    *timer = error ? NULL : taken;
    return error;
}

void prof_timer_close(struct prof_timer *timer)
{
    if (atomic_exchange(&timer->tid, 0))
        syscall(SYS_timer_delete, timer->id);
    /* A handler that was preempted may go on at any later time, so its buffer is not freed. */
    if (timer->handlers)
        return;
    munmap(timer->buffer.control, PAGE + BUFFER_SIZE);
    timer->next_spare = spares;
    spares = timer;
}

uint64_t prof_timer_take_losses(struct prof_timer *timer)
{
    return atomic_exchange(&timer->losses, 0);
}

bool prof_timer_is_unheard(struct prof_timer *timer)
{
    /* User time, since a signal has to wait for the end of a system call. */
    uint64_t user_ns = prof_read_clock(cpu_clock_of(timer->tid, USER_TIME));
    uint64_t signals = timer->signals;
    if (signals != timer->signals_seen) {
        timer->signals_seen = signals;
        timer->user_ns_seen = user_ns;
    }
    return user_ns > timer->user_ns_seen + LONGEST_SILENCE_NS + 2 * timer->plan.period_ns;
}
