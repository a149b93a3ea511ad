#include "fake_tree.h"

#include "base/file.h"
#include "support/check.h"
#include "support/scratch.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#define DEVICES "/sys/bus/pci/devices"

void fake_tree_mount(void)
{
    const char *tree = scratch_path("devices");
    ASSERT_EQ(prof_make_directories(tree), 0);
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount(tree, DEVICES, NULL, MS_BIND, NULL) != 0)
        cr_skip_test("cannot mount a fake device tree: %s", strerror(errno));
    REQUIRE(count_matches(DEVICES "/*") == 0);
}

void require_only_device(const char *address)
{
    REQUIRE(strncmp(address, "7fff:", 5) == 0 && count_matches(DEVICES "/*") == 1);
    REQUIRE(path_exists(scratch_text(DEVICES "/%s", address)));
}

/* Never through /sys, so that no mistake can reach a real device. */
const char *fake_path(const char *address, const char *file)
{
    return scratch_path("devices/%s/%s", address, file);
}

void fake_bytes(const char *address, const char *file, const void *bytes, size_t size)
{
    const char *path = fake_path(address, file);
    int directory_length = (int)(strrchr(path, '/') - path);
    ASSERT_EQ(prof_make_directories(scratch_text("%.*s", directory_length, path)), 0);
    const char *draft = scratch_path("draft");
    write_file(draft, bytes, size);
    ASSERT_EQ(rename(draft, path), 0);
}

void fake_file(const char *address, const char *file, const char *text)
{
    fake_bytes(address, file, text, strlen(text));
}

void fake_device(const char *address, uint16_t vendor, uint16_t device, uint32_t class_code,
                 const char *driver)
{
    fake_file(address, "vendor", scratch_text("0x%04x\n", vendor));
    fake_file(address, "device", scratch_text("0x%04x\n", device));
    fake_file(address, "class", scratch_text("0x%06x\n", class_code));
    const uint32_t config[64] = {(uint32_t)device << 16 | vendor, 0, class_code << 8};
    fake_bytes(address, "config", config, sizeof config);
    if (driver)
        ASSERT_EQ(symlink(scratch_text("../../drivers/%s", driver), fake_path(address, "driver")),
                  0);
}
