#include "stores.h"

#include <string.h>

prof_writer *open_gpu_part(int rank)
{
    const struct origin origin = {.pid = 101 + (uint32_t)(rank < 0 ? 0 : rank),
                                  .rank = rank < 0 ? 0 : (uint32_t)rank,
                                  .rank_count = rank < 0 ? 0 : 3,
                                  .threads = 2};
    prof_writer *writer = open_part_from(WRITER_OPTS(.store = the_store(), .run = "job"), origin);
    for (uint32_t id = 1; id <= 2; id++) {
        PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = id, .node = 1,
            .type = PROF_AGENT_GPU, .index = id - 1,
            .architecture = id == 1 ? "gfx90a:xnack-" : "../odd");
        PUT_ON(writer, id, prof_code_object_info, PROF_KIND_CODE_OBJECT, 0, .id = 6 + id,
               .process = 1, .uri = "file:///kernels.co");
        PUT_ON(writer, id, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = id, .code_object = 6 + id,
               .name = id == 1 ? "plain" : "other");
    }
    return writer;
}

void put_piece(prof_writer *writer, prof_thread_trace piece, const char *text)
{
    piece.header.size = sizeof piece;
    piece.header.kind = PROF_KIND_THREAD_TRACE;
    piece.header.thread += !piece.header.thread;
    piece.header.agent += !piece.header.agent;
    piece.kernel += !piece.kernel;
    piece.data = text;
    piece.bytes = strlen(text);
    if (!piece.total_bytes)
        piece.total_bytes = piece.bytes;
    put_record(writer, &piece.header);
}

void put_image(prof_writer *writer, uint32_t code_object, const void *data, size_t size)
{
    const size_t most = 32768;
    for (size_t at = 0; at < size; at += most)
        PUT_ON(writer, 1, prof_code_image, PROF_KIND_CODE_IMAGE, 2, .code_object = code_object,
               .offset = at, .total_bytes = size, .data = (const char *)data + at,
               .bytes = size - at < most ? size - at : most);
}
