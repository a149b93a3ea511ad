/* The source "mpi": the settings of the adapter, which does the recording. */
#include "sources/runtimes/mpi.h"

#include "base/text.h"
#include "session/source.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_align(const char *text, uint64_t *value)
{
    *value = 0;
    return prof_same_word(text, "auto") || prof_switch_type.parse(text, value);
}

static const struct prof_setting_type align_type = {parse_align, "auto, on or off", "WHEN"};

static const struct prof_setting settings[] = {
    {"mpi", &prof_switch_type, 0, "under prof run, record MPI calls and messages", false},
    {"mpi-align", &align_type, 0,
     "on: measure the ranks' clocks with messages; off or auto: send none", false},
    {0}};

/* What the program last chose for a session, or -1. It outlasts the session: all ranks must agree
 * in MPI_Finalize, whenever each has destroyed its own. */
static atomic_int programs_choice = -1;

static int create(const struct prof_settings *given, void **state)
{
    (void)state;
    const struct prof_setting *align = &settings[1];
    if (prof_settings_come_from_program(given, align))
        atomic_store(&programs_choice, prof_setting_number(given, align->name) != 0);
    return 0;
}

/* The variable is read here since a rank need not have a session, and must take part all the same.
 */
static bool measures_clocks(void)
{
    int choice = atomic_load(&programs_choice);
    if (choice >= 0)
        return choice;
    const char *variable = getenv("PROF_MPI_ALIGN");
    char text[PROF_LONGEST_SETTING];
    snprintf(text, sizeof text, "%s", variable ? variable : "");
    uint64_t is_on = 0;
    return parse_align(prof_trim(text), &is_on) && is_on;
}

static const struct prof_mpi_api api = {measures_clocks};

#ifndef PROF_HAVE_MPI_ADAPTER
static void probe(struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "prof was built without it",
                           "build prof with -DPROF_WITH_MPI=ON");
}
#endif

const struct prof_source prof_mpi_source = {
    .name = "mpi",
    .settings = settings,
    .create = create,
    .api = &api,
#ifndef PROF_HAVE_MPI_ADAPTER
    .probe = probe,
#endif
};
