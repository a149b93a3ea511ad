#include "analysis/thread_trace/code.h"

#include "symbols/core/demangle.h"
#include "symbols/core/image.h"
#include "symbols/core/object.h"

#include <stdlib.h>

struct image {
    const char *bytes;
    size_t size;
    struct prof_image headers;
    struct prof_comgr_handle disassembler;
    const char *refusal; /* why there is no disassembler for it */
    struct prof_object *lines;
    /* That of the latest instruction, which the next one most likely shares. */
    struct function {
        uint64_t address;
        uint64_t size;
        const char *name;
    } function;
};

/* One call of the disassembler. */
struct disassembly {
    const struct image *image;
    struct prof_strings *strings;
    const char *text;
};

static uint64_t read_code(uint64_t from, char *to, uint64_t size, void *user)
{
    const struct image *image = ((const struct disassembly *)user)->image;
    const struct prof_image_span span = {.memory = image->bytes, .size = image->size};
    for (size_t i = 0; i < image->headers.segment_count; i++) {
        const struct prof_code_segment *segment = &image->headers.segments[i];
        const uint64_t offset = from - segment->address;
        if (offset < segment->file_size) {
            size = prof_lesser(size, segment->file_size - offset);
            return prof_image_copy(span, segment->file_offset + offset, to, size) ? size : 0;
        }
    }
    return 0;
}

static void keep_text(const char *text, void *user)
{
    struct disassembly *disassembly = user;
    if (prof_strings_keep(disassembly->strings, text + strspn(text, " \t"), &disassembly->text))
        disassembly->text = NULL;
}

static void ignore_target(uint64_t address, void *user)
{
    (void)address, (void)user;
}

static void open_disassembler(struct prof_traced_code *code, struct image *image)
{
    const struct prof_comgr *comgr = &code->comgr;
    struct prof_comgr_handle data = {0};
    char isa[256] = "";
    size_t size = sizeof isa - 1;
    if (prof_image_read((struct prof_image_span){.memory = image->bytes, .size = image->size},
                        &image->headers) &&
        !comgr->create_data(PROF_COMGR_EXECUTABLE, &data) &&
        !comgr->set_data(data, image->size, image->bytes) &&
        !comgr->get_data_isa_name(data, &size, isa) &&
        !comgr->create_disassembly_info(isa, read_code, keep_text, ignore_target,
                                        &image->disassembler))
        image->refusal = NULL;
    if (data.handle)
        comgr->release_data(data);
}

static struct image *image_of(struct prof_traced_code *code, uint64_t code_object)
{
    const struct prof_stored_image *stored = prof_trace_files_image(code->files, code_object);
    struct image *image =
        stored ? prof_keyed_obtain(&code->images, code_object, sizeof *image) : NULL;
    if (!image || image->bytes)
        return image;
    image->bytes = (const char *)code->contents + stored->file.place;
    image->size = stored->file.bytes;
    const char *label = prof_catalog_label(&code->files->scan->catalog, PROF_KIND_CODE_OBJECT,
                                           (uint32_t)code_object);
    image->refusal = label ? label : PROF_UNNAMED;
    open_disassembler(code, image);
    char *copy = image->refusal || prof_elfutils_load() ? NULL : malloc(image->size);
    if (copy)
        image->lines = prof_object_adopt(memcpy(copy, image->bytes, image->size), image->size);
    return image;
}

const char *prof_traced_code_disassemble(struct prof_traced_code *code, struct prof_decoder_pc pc,
                                         uint64_t *size)
{
    struct disassembly disassembly = {image_of(code, pc.code_object), &code->strings, NULL};
    const struct image *image = disassembly.image;
    if (image && image->refusal)
        code->unknown_code = image->refusal;
    if (!image || image->refusal ||
        code->comgr.disassemble_instruction(image->disassembler, pc.address, &disassembly, size))
        return NULL;
    /* The decoder would never get past an instruction without a size. */
    return *size ? disassembly.text : NULL;
}

struct search {
    uint64_t address;
    struct function found;
};

static void match_function(const Elf64_Sym *symbol, const char *name, void *user)
{
    struct search *search = user;
    if (!search->found.name && search->address - symbol->st_value < symbol->st_size)
        search->found = (struct function){symbol->st_value, symbol->st_size, name};
}

static void find_function(struct prof_traced_code *code, struct image *image, uint64_t address)
{
    struct search search = {.address = address};
    prof_image_visit_functions(image->bytes, image->size, match_function, &search);
    image->function = search.found;
    char *name = search.found.name ? prof_demangle(search.found.name) : NULL;
    if (prof_strings_keep(&code->strings, name, &image->function.name))
        image->function.name = search.found.name;
    free(name);
}

struct prof_instruction_key prof_traced_code_describe(struct prof_traced_code *code,
                                                      struct prof_decoder_pc pc)
{
    uint64_t size = 0;
    struct prof_instruction_key key = {.text = prof_traced_code_disassemble(code, pc, &size)};
    struct image *image = key.text ? image_of(code, pc.code_object) : NULL;
    if (!image)
        return key;
    if (pc.address - image->function.address >= image->function.size)
        find_function(code, image, pc.address);
    key.function = image->function.name;
    key.offset = pc.address - image->function.address;
    key.line = prof_object_line(image->lines, pc.address, &key.file);
    return key;
}
