#include "sources/cuda/calls/mailbox.h"

#include "base/sync.h"

#include <stdlib.h>

void prof_cuda_mailbox_close(struct prof_cuda_mailbox *mailbox, struct prof_cuda_page **page)
{
    if (!*page)
        return;
    prof_lock(&mailbox->mutex);
    mailbox->waiting_bytes += (*page)->written;
    (*page)->is_closed = true;
    prof_unlock(&mailbox->mutex);
    *page = NULL;
}

static struct prof_cuda_page *open_page(struct prof_cuda_mailbox *mailbox)
{
    struct prof_cuda_page *page = mailbox->spares;
    if (page)
        mailbox->spares = page->next;
    else if (!(page = malloc(sizeof *page)))
        return NULL;
    atomic_init(&page->written, 0);
    atomic_init(&page->is_closed, false);
    page->read = 0;
    page->next = mailbox->opened;
    mailbox->opened = page;
    return page;
}

bool prof_cuda_mailbox_turn(struct prof_cuda_mailbox *mailbox, struct prof_cuda_page **page)
{
    prof_cuda_mailbox_close(mailbox, page);
    prof_lock(&mailbox->mutex);
    if (mailbox->waiting_bytes < mailbox->most_waiting_bytes)
        *page = open_page(mailbox);
    prof_unlock(&mailbox->mutex);
    return *page;
}

static void watch_opened(struct prof_cuda_mailbox *mailbox)
{
    prof_lock(&mailbox->mutex);
    struct prof_cuda_page *opened = mailbox->opened;
    mailbox->opened = NULL;
    prof_unlock(&mailbox->mutex);

    struct prof_cuda_page **end = &mailbox->watched;
    while (*end)
        end = &(*end)->next;
    while (opened) {
        struct prof_cuda_page *page = opened;
        opened = page->next;
        page->next = *end;
        *end = page;
    }
}

static void recycle(struct prof_cuda_mailbox *mailbox, struct prof_cuda_page *page)
{
    prof_lock(&mailbox->mutex);
    mailbox->waiting_bytes -= page->written;
    page->next = mailbox->spares;
    mailbox->spares = page;
    prof_unlock(&mailbox->mutex);
}

void prof_cuda_mailbox_collect(struct prof_cuda_mailbox *mailbox, void (*receive)(const void *))
{
    watch_opened(mailbox);
    for (struct prof_cuda_page **link = &mailbox->watched; *link;) {
        struct prof_cuda_page *page = *link;
        /* In this order, so that a closed page is read to its end. */
        bool is_closed = page->is_closed;
        size_t written = page->written;
        for (size_t at = page->read; receive && at < written; at += mailbox->item_size)
            receive(page->items + at);
        page->read = written;
        if (is_closed) {
            *link = page->next;
            recycle(mailbox, page);
        } else {
            link = &page->next;
        }
    }
}

void prof_cuda_mailbox_free(struct prof_cuda_mailbox *mailbox)
{
    prof_cuda_mailbox_collect(mailbox, NULL);
    prof_lock(&mailbox->mutex);
    while (mailbox->spares) {
        struct prof_cuda_page *page = mailbox->spares;
        mailbox->spares = page->next;
        free(page);
    }
    prof_unlock(&mailbox->mutex);
}

void prof_cuda_mailbox_forget(struct prof_cuda_mailbox *mailbox)
{
    *mailbox = (struct prof_cuda_mailbox){.item_size = mailbox->item_size,
                                          .most_waiting_bytes = mailbox->most_waiting_bytes};
}
