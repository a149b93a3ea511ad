/* Finding and opening the file that ran and its debug file, and no file of another build.
 * They are mapped, and no descriptor stays open. */
#include "symbols/elf/file.h"

#include "base/checksum.h"
#include "base/clock.h"
#include "base/file.h"
#include "symbols/core/search.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Seeks the main file until `file` has it, and then its debug file. */
struct attempt {
    struct prof_elf_file *file;
    char main_path[PATH_MAX];
    uint32_t link_checksum;
    const char *link;
    bool saw_other_build;
    bool lacks_memory;
    int error; /* why a candidate could not be opened */
};

/* The CRC-32 of .gnu_debuglink, which is not the CRC-32C of base/checksum.h. */
static uint32_t link_checksum_of(Elf *elf)
{
    uint32_t table[256];
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    size_t size = 0;
    const char *bytes = prof_dw.elf_rawfile(elf, &size);
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; bytes && i < size; i++)
        sum = table[(sum ^ (uint8_t)bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

static bool is_sought(const struct attempt *attempt, Elf *elf, int descriptor,
                      const struct stat *status)
{
    const struct prof_elf_request *request = &attempt->file->request;
    if (!prof_elf_has_build_id(elf, request->identity.build_id))
        return false;
    if (request->identity.build_id)
        return true;
    if (attempt->file->elf)
        return attempt->link && link_checksum_of(elf) == attempt->link_checksum;
    if (request->identity.fingerprint)
        return prof_file_fingerprint(descriptor) == request->identity.fingerprint;
    return prof_ns_of(status->st_mtim) <= request->newest_unix_ns;
}

/* A store names the path, which may be anything by now. */
static bool try_candidate(const char *path, void *context)
{
    struct attempt *attempt = context;
    struct prof_elf_file *file = attempt->file;
    struct stat status;
    if ((file->elf && strcmp(path, attempt->main_path) == 0) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    const int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0) {
        attempt->error = descriptor;
        return false;
    }
    Elf *elf = prof_dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const bool fits = elf && is_sought(attempt, elf, descriptor, &status);
    /* libdw asks /proc/self/fd where the file is, for the split DWARF beside it. For an isolated
     * thread, that would tell of a file of the host's. */
    if (file->request.is_isolated)
        prof_dw.elf_cntl(elf, ELF_C_FDDONE);
    if (fits && (file->elf || prof_elf_has_debug_section(elf)))
        attempt->lacks_memory =
            prof_debug_info_read(&file->debug_info, elf, path, file->request.is_isolated) != 0;
    prof_dw.elf_cntl(elf, ELF_C_FDDONE);
    close(descriptor);
    if (!fits) {
        prof_dw.elf_end(elf);
        attempt->saw_other_build |=
            attempt->link && strcmp(strrchr(path, '/') + 1, attempt->link) == 0;
    } else if (file->elf) {
        file->debug_file = elf;
    } else {
        file->elf = elf;
        snprintf(attempt->main_path, sizeof attempt->main_path, "%s", path);
    }
    return fits;
}

static bool search(struct attempt *attempt, const char *name)
{
    const struct prof_elf_request *request = &attempt->file->request;
    return prof_symbol_search(
        (struct prof_symbol_search){request->identity.path, name, request->identity.build_id,
                                    request->folders, try_candidate, attempt});
}

static void find_debug_file(struct attempt *attempt)
{
    struct prof_elf_file *file = attempt->file;
    attempt->error = 0;
    attempt->link = prof_dw.dwelf_elf_gnu_debuglink(file->elf, &attempt->link_checksum);
    if ((attempt->link && search(attempt, attempt->link)) || search(attempt, NULL))
        return;
    if (attempt->error)
        prof_debug_info_note(&file->debug_info, "its debug file", strerror(-attempt->error));
    else if (attempt->saw_other_build)
        prof_debug_info_note(&file->debug_info, attempt->link,
                             "it is damaged, or belongs to another build");
}

/* Gives libdwfl a reference to the mapped file. A descriptor it would keep open. */
static int lend_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                     char **path, Elf **elf)
{
    (void)module, (void)name, (void)base, (void)path;
    *elf = prof_dw.elf_begin(-1, ELF_C_READ_MMAP, *user);
    return -1;
}

/* This replaces libdwfl's own search, which may ask a debuginfod server. */
static int find_nothing(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                        const char *main_path, const char *link, GElf_Word checksum, char **path)
{
    (void)module, (void)user, (void)name, (void)base;
    (void)main_path, (void)link, (void)checksum, (void)path;
    return -1;
}

/* libdwfl also finds the symbols of a file without sections, and those in .gnu_debugdata. */
static int read_symbols(struct prof_elf_file *file)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = lend_file, .find_debuginfo = find_nothing};
    file->session = prof_dw.dwfl_begin(&callbacks);
    Dwfl_Module *module =
        file->session ? prof_dw.dwfl_report_module(file->session, "", 0, UINT64_MAX) : NULL;
    if (!module)
        return -ENOMEM;
    void **user;
    prof_dw.dwfl_report_end(file->session, NULL, NULL);
    prof_dw.dwfl_module_info(module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    *user = prof_elf_has_section(file->debug_file, ".symtab") ? file->debug_file : file->elf;
    return prof_symbol_table_read(&file->table, module);
}

int prof_elf_file_open(const struct prof_elf_request *request, struct prof_elf_file **result)
{
    struct prof_elf_file *file = calloc(1, sizeof *file);
    if (!file)
        return -ENOMEM;
    file->request = *request;
    file->request.copy = NULL;
    struct attempt attempt = {.file = file, .error = -ENOENT};
    if (!search(&attempt, NULL) && !(request->copy && try_candidate(request->copy, &attempt))) {
        free(file);
        return attempt.error;
    }
    if (!prof_elf_has_debug_section(file->elf))
        find_debug_file(&attempt);
    if (attempt.lacks_memory || read_symbols(file)) {
        prof_elf_file_close(file);
        return -ENOMEM;
    }
    *result = file;
    return 0;
}

void prof_elf_file_close(struct prof_elf_file *file)
{
    if (!file)
        return;
    prof_keyed_free(&file->bodies);
    prof_debug_info_free(&file->debug_info);
    prof_symbol_table_free(&file->table);
    prof_dw.dwfl_end(file->session);
    prof_dw.elf_end(file->debug_file);
    prof_dw.elf_end(file->elf);
    free(file);
}

const char *prof_elf_file_problem(const struct prof_elf_file *file)
{
    return file->debug_info.problem[0] ? file->debug_info.problem : NULL;
}
