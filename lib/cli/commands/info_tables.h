/* The tables of `prof info`. Each reads from what it is given for as long as it is used. */
#ifndef PROF_CLI_COMMANDS_INFO_TABLES_H
#define PROF_CLI_COMMANDS_INFO_TABLES_H

#include "analysis/run/inventory.h"
#include "report/tables/table.h"

struct prof_table prof_parts_table(const struct prof_inventory *inventory);
struct prof_table prof_threads_table(const struct prof_inventory *inventory);

#endif
