/* The structures are those of 64-bit little-endian machines. LMDB 0.9 writes data format 1, the
 * previews of 1.0 format 2, and 1.0 format 3. The last two have a transaction number after the page
 * number, count a page's offsets from the end of its header, and follow a large value's page number
 * with two more words. Format 3 also pads a key to an even length. */
#include "store/read/lmdb_tree.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LMDB_MAGIC 0xbeefc0deU
#define NO_PAGE UINT64_MAX

enum {
    BRANCH_PAGE = 1,
    LEAF_PAGE = 2,
    VALUE_IS_ELSEWHERE = 1,
    DEEPEST_TREE = 32,
    NEWEST_FORMAT = 3,
    MOST_RETRIES = 10000
};

/* The end of a page's header. Its start is the page's number. */
struct page_header {
    uint16_t padding;
    uint16_t flags;
    uint16_t index_end;
    uint16_t nodes_start;
};

struct database {
    uint32_t page_size; /* in the first of the two */
    uint16_t flags;
    uint16_t depth;
    uint64_t page_counts[3];
    uint64_t entries;
    uint64_t root;
};

/* After the header. */
struct meta_page {
    uint32_t magic;
    uint32_t version;
    uint64_t address;
    uint64_t map_size;
    struct database free_pages;
    struct database main;
    uint64_t last_page;
    uint64_t transaction;
};

/* In a branch, `size` and `flags` together are the child's page number. */
struct node_header {
    uint32_t size;
    uint16_t flags;
    uint16_t key_size;
};

struct node {
    struct node_header header;
    const uint8_t *key;
};

static size_t header_size(const struct prof_lmdb_tree *tree)
{
    return (tree->format == 1 ? 1 : 2) * sizeof(uint64_t) + sizeof(struct page_header);
}

static size_t offset_origin(const struct prof_lmdb_tree *tree)
{
    return tree->format == 1 ? 0 : header_size(tree);
}

/* From the start of a leaf's key to its value. */
static size_t key_room(const struct prof_lmdb_tree *tree)
{
    return PROF_KEY_SIZE + (tree->format >= 3 ? PROF_KEY_SIZE % 2 : 0);
}

int prof_lmdb_format(int descriptor)
{
    /* The magic number and the format, where the shorter header ends and where the longer does. */
    uint32_t words[4];
    ssize_t size = prof_read_at(descriptor, words, sizeof words,
                                sizeof(uint64_t) + sizeof(struct page_header));
    if (size != sizeof words)
        return size < 0 ? (int)size : -EBADMSG;
    if (words[0] == LMDB_MAGIC && words[1] == 1)
        return 1;
    bool is_known = words[2] == LMDB_MAGIC && words[3] > 1 && words[3] <= NEWEST_FORMAT;
    return is_known ? (int)words[3] : -EBADMSG;
}

static int read_meta(const struct prof_lmdb_tree *tree, uint64_t offset, struct meta_page *meta)
{
    ssize_t size = prof_read_at(tree->descriptor, meta, sizeof *meta, offset + header_size(tree));
    if (size < 0)
        return (int)size;
    bool sound = size == sizeof *meta && meta->magic == LMDB_MAGIC && meta->version == tree->format;
    return sound ? 0 : -EBADMSG;
}

static int read_newest_meta(struct prof_lmdb_tree *tree, struct meta_page *meta)
{
    int format = tree->format ? (int)tree->format : prof_lmdb_format(tree->descriptor);
    if (format < 0)
        return format;
    tree->format = (uint32_t)format;
    int error = read_meta(tree, 0, meta);
    if (error)
        return error;
    if (!tree->page) {
        uint32_t size = meta->free_pages.page_size;
        if (size < 512 || size > PROF_LMDB_LARGEST_PAGE || (size & (size - 1)))
            return -EBADMSG;
        tree->page_size = size;
        tree->page = malloc(size);
        if (!tree->page)
            return -ENOMEM;
    }
    struct meta_page other;
    error = read_meta(tree, tree->page_size, &other);
    if (!error && other.transaction > meta->transaction)
        *meta = other;
    return error;
}

static struct page_header page_header(const struct prof_lmdb_tree *tree)
{
    struct page_header header;
    memcpy(&header, tree->page + header_size(tree) - sizeof header, sizeof header);
    return header;
}

static size_t index_end(const struct prof_lmdb_tree *tree)
{
    return offset_origin(tree) + page_header(tree).index_end;
}

static size_t node_count(const struct prof_lmdb_tree *tree)
{
    return (index_end(tree) - header_size(tree)) / sizeof(uint16_t);
}

static size_t node_offset(const struct prof_lmdb_tree *tree, size_t index)
{
    uint16_t offset;
    memcpy(&offset, tree->page + header_size(tree) + index * sizeof offset, sizeof offset);
    return offset_origin(tree) + offset;
}

static struct node node_at(const struct prof_lmdb_tree *tree, size_t index)
{
    struct node node;
    const uint8_t *start = tree->page + node_offset(tree, index);
    memcpy(&node.header, start, sizeof node.header);
    node.key = start + sizeof node.header;
    return node;
}

static bool nodes_are_sound(const struct prof_lmdb_tree *tree, bool is_leaf)
{
    const uint8_t *previous = NULL;
    for (size_t i = 0; i < node_count(tree); i++) {
        size_t end = node_offset(tree, i) + sizeof(struct node_header);
        if (end > tree->page_size)
            return false;
        /* A branch's first key stands for "anything smaller", and is left out. */
        if (!is_leaf && i == 0)
            continue;
        struct node node = node_at(tree, i);
        end += is_leaf ? key_room(tree) : PROF_KEY_SIZE;
        if (is_leaf)
            end += node.header.flags & VALUE_IS_ELSEWHERE ? sizeof(uint64_t) : node.header.size;
        if (node.header.key_size != PROF_KEY_SIZE || end > tree->page_size ||
            (previous && memcmp(previous, node.key, PROF_KEY_SIZE) >= 0))
            return false;
        previous = node.key;
    }
    return true;
}

static int read_page(struct prof_lmdb_tree *tree, uint64_t number)
{
    if (number > INT64_MAX / 2 / tree->page_size)
        return -EBADMSG;
    ssize_t size =
        prof_read_at(tree->descriptor, tree->page, tree->page_size, number * tree->page_size);
    if (size != (ssize_t)tree->page_size)
        return size < 0 ? (int)size : -EBADMSG;
    struct page_header header = page_header(tree);
    tree->page_number = number;
    bool sound = memcmp(tree->page, &number, sizeof number) == 0 &&
                 (header.flags == BRANCH_PAGE || header.flags == LEAF_PAGE) &&
                 index_end(tree) >= header_size(tree) + sizeof(uint16_t) &&
                 index_end(tree) <= tree->page_size &&
                 nodes_are_sound(tree, header.flags == LEAF_PAGE);
    return sound ? 0 : -EBADMSG;
}

/* The number of nodes from `first` on, plus `first`, whose keys are below `key`. */
static size_t lower_bound(const struct prof_lmdb_tree *tree, size_t first, const uint8_t *key)
{
    size_t end = node_count(tree);
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (memcmp(node_at(tree, middle).key, key, PROF_KEY_SIZE) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static bool find_in_leaf(const struct prof_lmdb_tree *tree, const uint8_t *key,
                         struct prof_lmdb_value *value)
{
    size_t index = lower_bound(tree, 0, key);
    if (index == node_count(tree))
        return false;
    struct node node = node_at(tree, index);
    const uint8_t *data = node.key + key_room(tree);
    memcpy(value->key, node.key, PROF_KEY_SIZE);
    value->size = node.header.size;
    value->bytes = data;
    value->offset = tree->page_number * tree->page_size + (uint64_t)(data - tree->page);
    if (node.header.flags & VALUE_IS_ELSEWHERE) {
        uint64_t page;
        memcpy(&page, data, sizeof page);
        value->bytes = NULL;
        value->offset = (page * tree->page_size + header_size(tree)) % (INT64_MAX / 2);
    }
    return true;
}

/* Reads the leaf where `key` belongs. If any leaf follows it, sets `next` to that one's first key.
 */
static int descend(struct prof_lmdb_tree *tree, uint64_t page, const uint8_t *key, uint8_t *next)
{
    for (int depth = 0; depth < DEEPEST_TREE; depth++) {
        int error = read_page(tree, page);
        if (error || page_header(tree).flags == LEAF_PAGE)
            return error;
        size_t after = lower_bound(tree, 1, key);
        if (after < node_count(tree) && memcmp(node_at(tree, after).key, key, PROF_KEY_SIZE) == 0)
            after++;
        if (after < node_count(tree))
            memcpy(next, node_at(tree, after).key, PROF_KEY_SIZE);
        struct node_header child = node_at(tree, after - 1).header;
        page = (uint64_t)child.flags << 32 | child.size;
    }
    return -EBADMSG;
}

static int seek_from(struct prof_lmdb_tree *tree, uint64_t root, const uint8_t *key,
                     struct prof_lmdb_value *value)
{
    if (root == NO_PAGE)
        return 0;
    uint8_t next[PROF_KEY_SIZE] = {0};
    int error = descend(tree, root, key, next);
    if (error || find_in_leaf(tree, key, value))
        return error ? error : 1;
    if (!next[0])
        return 0;
    uint8_t unused[PROF_KEY_SIZE];
    error = descend(tree, root, next, unused);
    if (error)
        return error;
    return find_in_leaf(tree, next, value) ? 1 : -EBADMSG;
}

int prof_lmdb_tree_seek(struct prof_lmdb_tree *tree, const uint8_t key[PROF_KEY_SIZE],
                        struct prof_lmdb_value *value)
{
    /* Frames are never changed or removed, so an exact match in an old leaf is still right. */
    if (tree->page_is_leaf && find_in_leaf(tree, key, value) &&
        memcmp(value->key, key, PROF_KEY_SIZE) == 0)
        return 1;
    tree->page_is_leaf = false;

    for (int retry = 0; retry < MOST_RETRIES; retry++) {
        struct meta_page before;
        struct meta_page after;
        int error = read_newest_meta(tree, &before);
        if (error)
            return error;
        int found = seek_from(tree, before.main.root, key, value);
        error = read_newest_meta(tree, &after);
        if (error)
            return error;
        /* LMDB reuses a snapshot's pages no earlier than in the third transaction after it, which
         * begins once the second has been committed. */
        if (after.transaction - before.transaction <= 1) {
            tree->page_is_leaf = found == 1;
            return found;
        }
    }
    return -EAGAIN;
}

int prof_lmdb_tree_copy_leaf(struct prof_lmdb_tree *tree, const uint8_t key[PROF_KEY_SIZE],
                             struct prof_bytes *values)
{
    tree->page_is_leaf = false;
    struct meta_page meta;
    int error = read_newest_meta(tree, &meta);
    if (error || meta.main.root == NO_PAGE)
        return error;
    uint8_t unused[PROF_KEY_SIZE];
    error = descend(tree, meta.main.root, key, unused);
    for (size_t i = 0; !error && i < node_count(tree); i++) {
        struct node node = node_at(tree, i);
        if (!(node.header.flags & VALUE_IS_ELSEWHERE))
            prof_bytes_put(values, node.key + key_room(tree), node.header.size);
    }
    return error;
}
