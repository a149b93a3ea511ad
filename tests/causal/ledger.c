/* The delay accounting, on a clock that the tests set. */
#include "sources/causal/ledger.h"

#include "support/check.h"
#include "support/random.h"

static struct prof_ledger ledger;

static struct prof_account open_account(void)
{
    return prof_ledger_open(&ledger, UINT64_MAX);
}

Test(ledger, the_others_owe_while_the_target_is_still_running)
{
    prof_ledger_begin_experiment(&ledger, 25);
    struct prof_account earner = open_account();
    struct prof_account other = open_account();
    prof_ledger_advance(&ledger, 1000);
    prof_ledger_set_earning(&ledger, &earner, true);
    prof_ledger_advance(&ledger, 1400);
    ASSERT_EQ(prof_ledger_debt(&ledger, &other), 100);
    ASSERT_EQ(prof_ledger_debt(&ledger, &earner), 0);

    prof_ledger_set_earning(&ledger, &earner, false);
    prof_ledger_advance(&ledger, 9000);
    ASSERT_EQ(prof_ledger_debt(&ledger, &other), 100);
}

Test(ledger, threads_in_the_target_at_once_do_not_delay_each_other)
{
    prof_ledger_begin_experiment(&ledger, 50);
    struct prof_account first = open_account();
    struct prof_account second = open_account();
    prof_ledger_set_earning(&ledger, &first, true);
    prof_ledger_set_earning(&ledger, &second, true);
    prof_ledger_advance(&ledger, 1000);
    ASSERT_EQ(ledger.issued_ns, 500);

    /* And so with their samples. */
    ASSERT_EQ(prof_ledger_pay(&ledger, &first, 70), 70);
    ASSERT_EQ(prof_ledger_pay(&ledger, &second, 70), 0);
    ASSERT_EQ(prof_ledger_debt(&ledger, &first) + prof_ledger_debt(&ledger, &second), 0);
}

Test(ledger, a_pause_that_ends_late_is_issued_to_the_others)
{
    struct prof_account earner = open_account();
    struct prof_account sleeper = open_account();
    prof_ledger_pay(&ledger, &earner, 100);
    ASSERT_EQ(prof_ledger_pay(&ledger, &sleeper, 130), 30);
    ASSERT_EQ(prof_ledger_debt(&ledger, &earner), 30);
}

Test(ledger, a_wait_is_credited_up_to_its_length_and_the_debt)
{
    struct prof_account earner = open_account();
    struct prof_account waiter = open_account();
    prof_ledger_pay(&ledger, &earner, 100);
    prof_ledger_credit(&ledger, &waiter, 60);
    ASSERT_EQ(prof_ledger_debt(&ledger, &waiter), 40);
    prof_ledger_credit(&ledger, &waiter, 1000);
    ASSERT_EQ(waiter.paid_ns, 100);
    ASSERT_EQ(ledger.issued_ns, 100);
}

Test(ledger, a_new_thread_owes_what_was_issued_since_its_parent_paid)
{
    struct prof_account earner = open_account();
    prof_ledger_pay(&ledger, &earner, 100);
    struct prof_account child = prof_ledger_open(&ledger, 80);
    ASSERT_EQ(prof_ledger_debt(&ledger, &child), 20);
}

Test(ledger, a_new_experiment_forgives_only_the_old_debts)
{
    prof_ledger_begin_experiment(&ledger, 50);
    struct prof_account earner = open_account();
    struct prof_account idle = open_account();
    prof_ledger_set_earning(&ledger, &earner, true);
    prof_ledger_advance(&ledger, 1000);
    prof_ledger_begin_experiment(&ledger, 10);
    prof_ledger_advance(&ledger, 2000);
    struct prof_account late_child = prof_ledger_open(&ledger, 0);
    ASSERT_EQ(prof_ledger_debt(&ledger, &idle), 100);
    ASSERT_EQ(prof_ledger_debt(&ledger, &late_child), 100);
    ASSERT_EQ(prof_ledger_debt(&ledger, &earner), 0);
}

/* A simulated program: in each round every thread does some steps, and all meet at a barrier. */
enum {
    THREADS = 4,
    STEPS = 3,
    ROUNDS = 5,
    TICK = 100
};

struct simulated_thread {
    struct prof_account account;
    struct {
        uint64_t ticks;
        bool is_target;
    } steps[STEPS];
    uint64_t ticks_left;
    uint64_t blocked_ticks;
    unsigned next_step;
    bool has_arrived;
};

/* Returns how long the round would take with the target really faster. */
static uint64_t plan_round(struct simulated_thread *threads, struct rng *rng)
{
    uint64_t longest_ns = 0;
    for (struct simulated_thread *thread = threads; thread < threads + THREADS; thread++) {
        *thread = (struct simulated_thread){.account = thread->account};
        uint64_t ns = 0;
        for (unsigned i = 0; i < STEPS; i++) {
            thread->steps[i].ticks = 1 + rng_below(rng, 2000);
            thread->steps[i].is_target = rng_one_in(rng, 3);
            ns += thread->steps[i].ticks *
                  (TICK - (thread->steps[i].is_target ? ledger.speedup_percent : 0));
        }
        longest_ns = ns > longest_ns ? ns : longest_ns;
    }
    return longest_ns;
}

/* Between steps, a thread pays before it goes on. */
static void decide(struct simulated_thread *thread)
{
    if (thread->ticks_left || thread->has_arrived)
        return;
    prof_ledger_set_earning(&ledger, &thread->account, false);
    if (prof_ledger_debt(&ledger, &thread->account) >= TICK)
        return;
    thread->has_arrived = thread->next_step == STEPS;
    if (thread->has_arrived)
        return;
    thread->ticks_left = thread->steps[thread->next_step].ticks;
    prof_ledger_set_earning(&ledger, &thread->account,
                            thread->steps[thread->next_step++].is_target);
}

static void simulate_round(struct simulated_thread *threads)
{
    for (;;) {
        unsigned arrivals = 0;
        for (unsigned i = 0; i < THREADS; i++) {
            decide(&threads[i]);
            arrivals += threads[i].has_arrived;
        }
        if (arrivals == THREADS)
            break;
        prof_ledger_advance(&ledger, ledger.time_ns + TICK);
        for (struct simulated_thread *thread = threads; thread < threads + THREADS; thread++) {
            if (thread->ticks_left)
                thread->ticks_left--;
            else if (thread->has_arrived)
                thread->blocked_ticks++;
            else
                prof_ledger_pay(&ledger, &thread->account, TICK);
        }
    }
    for (unsigned i = 0; i < THREADS; i++)
        prof_ledger_credit(&ledger, &threads[i].account, threads[i].blocked_ticks * TICK);
}

Test(ledger, virtual_time_is_the_time_of_the_program_that_is_really_faster)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        struct rng rng = {seed};
        struct simulated_thread threads[THREADS] = {0};
        ledger = (struct prof_ledger){0};
        prof_ledger_begin_experiment(&ledger, (uint32_t)rng_below(&rng, 96));
        uint64_t expected_ns = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            expected_ns += plan_round(threads, &rng);
            simulate_round(threads);
        }
        /* Less than a tick may be owed at each barrier, of some 4,000 in a round. */
        uint64_t virtual_ns = ledger.time_ns - ledger.issued_ns;
        ASSERT_LE(virtual_ns, expected_ns + ROUNDS * TICK);
        ASSERT_LE(expected_ns, virtual_ns + ROUNDS * TICK);
    }
}
