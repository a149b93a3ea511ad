#include "store/write/placement.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

/* LMDB writes with write() and reads through a mapping, so it needs the two to agree at all times.
 * Network and cluster filesystems do not promise that, and new ones keep appearing: the list is
 * of those that do. */
static bool is_local_type(uint32_t type)
{
    static const uint32_t local_types[] = {
        0xef53,     /* ext2, ext3, ext4 */
        0x58465342, /* XFS */
        0x9123683e, /* Btrfs */
        0xf2f52010, /* F2FS */
        0x2fc12fc1, /* ZFS */
        0x01021994, /* tmpfs */
        0x858458f6, /* ramfs */
        0x794c7630, /* overlayfs, whose writable layer is local */
    };
    for (size_t i = 0; i < sizeof local_types / sizeof *local_types; i++)
        if (local_types[i] == type)
            return true;
    return false;
}

/* Cray's DVS forwards calls to a server, so statfs() may name the server's filesystem. */
static bool is_dvs(const char *directory)
{
    struct stat status;
    FILE *mounts = stat(directory, &status) == 0 ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!mounts)
        return false;
    char device[32];
    snprintf(device, sizeof device, " %u:%u ", major(status.st_dev), minor(status.st_dev));
    bool found = false;
    for (char line[2048]; !found && fgets(line, sizeof line, mounts);)
        found = strstr(line, device) && strstr(line, " - dvs ");
    fclose(mounts);
    return found;
}

/* The map grows with the file, and would use up the address space that the host is allowed. */
static bool address_space_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool prof_lmdb_suits(const char *directory)
{
    struct statfs filesystem;
    return statfs(directory, &filesystem) == 0 && is_local_type((uint32_t)filesystem.f_type) &&
           !is_dvs(directory) && !address_space_is_limited();
}
