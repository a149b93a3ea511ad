/* Succeeds if this machine allows perf events. */
#include "../../support/machine.h"

int main(void)
{
    return !machine_has_perf();
}
