/* Finds keys in an LMDB file with plain reads, checking every page.
 *
 * liblmdb trusts its file, and crashes on a truncated or damaged one. It also needs mmap and
 * locks, and cannot open a file twice in one process. None of that suits a reader of crashed
 * jobs on cluster filesystems.
 */
#ifndef PROF_STORE_READ_LMDB_TREE_H
#define PROF_STORE_READ_LMDB_TREE_H

#include "base/bytes.h"
#include "store/format/frame.h"

#define PROF_LMDB_LARGEST_PAGE 65536

struct prof_lmdb_tree {
    int descriptor;
    uint32_t format; /* LMDB's own number for it, once that has been read */
    uint32_t page_size;
    uint8_t *page; /* the owner frees this */
    uint64_t page_number;
    bool page_is_leaf; /* and from a snapshot that was still valid after it was read */
};

/* LMDB's number for the file's data format. -EBADMSG if it is none that can be read here. */
int prof_lmdb_format(int descriptor);

struct prof_lmdb_value {
    uint8_t key[PROF_KEY_SIZE];
    uint64_t offset;
    uint32_t size;
    /* A small value lies inside a page that the writer may reuse. This is a copy, valid until the
     * next call. Large ones never move. */
    const uint8_t *bytes;
};

/* Finds the first key that is at least `key`. Returns 1, 0 if there is none, -EBADMSG if the tree
 * is damaged, or another negative errno value. */
int prof_lmdb_tree_seek(struct prof_lmdb_tree *tree, const uint8_t key[PROF_KEY_SIZE],
                        struct prof_lmdb_value *value);

/* Appends the small values of the leaf in which `key` belongs, which is then `page_number`. For the
 * file's writer, between commits. */
int prof_lmdb_tree_copy_leaf(struct prof_lmdb_tree *tree, const uint8_t key[PROF_KEY_SIZE],
                             struct prof_bytes *values);

#endif
