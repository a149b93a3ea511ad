#include "sources/causal/ledger.h"

#include "base/arithmetic.h"

void prof_ledger_advance(struct prof_ledger *ledger, uint64_t now_ns)
{
    if (now_ns <= ledger->time_ns)
        return;
    /* Threads in the target at once all get faster in the same stretch, so it counts once. */
    if (ledger->earners) {
        uint64_t flow_ns = (now_ns - ledger->time_ns) * ledger->speedup_percent / 100;
        ledger->flowed_ns += flow_ns;
        ledger->issued_ns += flow_ns;
    }
    ledger->time_ns = now_ns;
}

void prof_ledger_begin_experiment(struct prof_ledger *ledger, uint32_t speedup_percent)
{
    ledger->speedup_percent = speedup_percent;
    ledger->experiment++;
    ledger->forgiven_ns = ledger->issued_ns;
    ledger->flowed_ns = 0;
}

struct prof_account prof_ledger_open(const struct prof_ledger *ledger, uint64_t parent_paid_ns)
{
    uint64_t paid_ns =
        prof_greater(prof_lesser(parent_paid_ns, ledger->issued_ns), ledger->forgiven_ns);
    return (struct prof_account){.paid_ns = paid_ns, .experiment = ledger->experiment};
}

uint64_t prof_ledger_debt(const struct prof_ledger *ledger, struct prof_account *account)
{
    if (account->experiment != ledger->experiment) {
        account->experiment = ledger->experiment;
        account->paid_ns = ledger->forgiven_ns;
        account->flowed_ns = 0;
    }
    if (account->is_earning)
        account->paid_ns += ledger->flowed_ns - account->flowed_ns;
    account->flowed_ns = ledger->flowed_ns;
    return ledger->issued_ns - account->paid_ns;
}

uint64_t prof_ledger_pay(struct prof_ledger *ledger, struct prof_account *account, uint64_t ns)
{
    uint64_t excess_ns = prof_floored_difference(ns, prof_ledger_debt(ledger, account));
    account->paid_ns += ns;
    ledger->issued_ns += excess_ns;
    return excess_ns;
}

void prof_ledger_credit(const struct prof_ledger *ledger, struct prof_account *account, uint64_t ns)
{
    uint64_t debt_ns = prof_ledger_debt(ledger, account);
    account->paid_ns += prof_lesser(ns, debt_ns);
}

void prof_ledger_set_earning(struct prof_ledger *ledger, struct prof_account *account,
                             bool is_earning)
{
    prof_ledger_debt(ledger, account);
    if (is_earning && !account->is_earning)
        ledger->earners++;
    if (!is_earning && account->is_earning)
        ledger->earners--;
    account->is_earning = is_earning;
}
