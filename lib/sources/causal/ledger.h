/* The arithmetic of virtual speed-up. It reads no clock, takes no lock and pauses nobody.
 *
 * Making a target faster is the same as making all else slower, and then taking the added time off
 * the clock. The ledger counts the delay that has been issued, and each thread's account how much
 * of it the thread has paid. A thread pays by pausing, by running the target, or by waiting for a
 * thread that has paid. Its virtual time is the real time less what it has paid, so threads that
 * meet only when they owe nothing meet in the order in which they would in the faster program.
 */
#ifndef PROF_SOURCES_CAUSAL_LEDGER_H
#define PROF_SOURCES_CAUSAL_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, nothing is issued. */
struct prof_ledger {
    uint64_t time_ns; /* that the totals are up to date with */
    uint64_t issued_ns;
    uint64_t forgiven_ns; /* the part of that from before this experiment */
    uint64_t flowed_ns;   /* the part that came from running the target region since */
    uint32_t speedup_percent;
    uint32_t earners;    /* threads that are running the target region */
    uint64_t experiment; /* rises with each */
};

struct prof_account {
    uint64_t paid_ns;
    uint64_t experiment; /* what it owed in earlier ones is forgiven */
    bool is_earning;
    uint64_t flowed_ns; /* the ledger's, when paid_ns was last brought up to date */
};

/* Call it before any of the others. Delay flows all the while that the target runs, and not in one
 * piece at its end: a thread that blocked in between would be credited for time that it worked. */
void prof_ledger_advance(struct prof_ledger *ledger, uint64_t now_ns);

/* Forgives all debts. */
void prof_ledger_begin_experiment(struct prof_ledger *ledger, uint32_t speedup_percent);

/* A new thread's account, from what its parent had paid. With UINT64_MAX, it owes nothing. */
struct prof_account prof_ledger_open(const struct prof_ledger *ledger, uint64_t parent_paid_ns);

/* Brings the account up to date. */
uint64_t prof_ledger_debt(const struct prof_ledger *ledger, struct prof_account *account);

/* For a pause, or a sample of the target. What goes beyond the debt is issued to the other threads,
 * so a late wake-up costs time but no accuracy. Returns how much that was. */
uint64_t prof_ledger_pay(struct prof_ledger *ledger, struct prof_account *account, uint64_t ns);

/* For time blocked until another thread, which had paid, ended the wait. Never beyond the debt. */
void prof_ledger_credit(const struct prof_ledger *ledger, struct prof_account *account,
                        uint64_t ns);

/* The thread enters or leaves the target region. */
void prof_ledger_set_earning(struct prof_ledger *ledger, struct prof_account *account,
                             bool is_earning);

#endif
