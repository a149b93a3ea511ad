/* Parting a thread from the process's descriptor table. */
#ifndef PROF_BASE_DESCRIPTOR_TABLE_H
#define PROF_BASE_DESCRIPTOR_TABLE_H

/* Gives the calling thread, and those that it creates, a table that holds none of the process's
 * files. Does nothing where that is refused. Another thread must share the present table. */
void prof_descriptor_table_replace(void);

#endif
