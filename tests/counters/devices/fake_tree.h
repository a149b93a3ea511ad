/* Fake PCI devices, mounted over the real ones for the calling thread and all that it starts. */
#ifndef TESTS_COUNTERS_DEVICES_FAKE_TREE_H
#define TESTS_COUNTERS_DEVICES_FAKE_TREE_H

#include <stddef.h>
#include <stdint.h>

/* In a domain that no machine has. */
#define FAKE_GPU "7fff:c3:00.0"
#define OTHER_FAKE_GPU "7fff:d0:00.0"
#define FAKE_CARD "7fff:0a:00.1"

/** Skips the test if it cannot mount. Ends the process unless no device is visible afterwards. */
void fake_tree_mount(void);

/** `driver` may be NULL. */
void fake_device(const char *address, uint16_t vendor, uint16_t device, uint32_t class_code,
                 const char *driver);

/** Replaces a file of the device in one step, and makes its directories. */
void fake_file(const char *address, const char *file, const char *text);
void fake_bytes(const char *address, const char *file, const void *bytes, size_t size);

const char *fake_path(const char *address, const char *file);

/** Ends the process unless this is the only device listed. Call it before anything is mapped. */
void require_only_device(const char *address);

#endif
