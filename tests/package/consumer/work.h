#ifndef CONSUMER_WORK_H
#define CONSUMER_WORK_H

/** Records one region with a literal name, and inside it one with a run-time name. */
void work(const char *name);

#endif
