/* The source "device". Each flush and stop emits a dispatch, a copy, a counter value and a loss,
 * and each of its functions prints a line. */
#ifndef TESTS_SOURCE_DEVICE_H
#define TESTS_SOURCE_DEVICE_H

int device_register(void);

#endif
