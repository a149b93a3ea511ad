/* Finding and opening the file that ran and its debug file, and no file of another build. */
#include "symbols/elf/file.h"

#include "base/checksum.h"
#include "base/clock.h"
#include "base/file.h"
#include "symbols/core/search.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct attempt {
    struct prof_elf_file *file;
    const char *main_path; /* NULL while that is what is sought */
    uint32_t link_checksum;
    const char *link;
    bool saw_other_build;
    int descriptor;
    char *path;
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
    if (attempt->main_path)
        return attempt->link && link_checksum_of(elf) == attempt->link_checksum;
    if (request->identity.fingerprint)
        return prof_file_fingerprint(descriptor) == request->identity.fingerprint;
    return prof_ns_of(status->st_mtim) <= request->newest_unix_ns;
}

/* A store names the path, which may be anything by now. */
static bool try_candidate(const char *path, void *context)
{
    struct attempt *attempt = context;
    struct stat status;
    if ((attempt->main_path && strcmp(path, attempt->main_path) == 0) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    Elf *elf = prof_dw.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && is_sought(attempt, elf, descriptor, &status))
        attempt->path = strdup(path);
    prof_dw.elf_end(elf);
    if (attempt->path)
        attempt->descriptor = descriptor;
    else
        close(descriptor);
    attempt->saw_other_build |=
        !attempt->path && attempt->link && strcmp(strrchr(path, '/') + 1, attempt->link) == 0;
    return attempt->path != NULL;
}

static bool search(struct attempt *attempt, const char *name)
{
    const struct prof_elf_request *request = &attempt->file->request;
    return prof_symbol_search(
        (struct prof_symbol_search){request->identity.path, name, request->identity.build_id,
                                    request->folders, try_candidate, attempt});
}

/* This replaces libdw's own search, which may ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *main_path, const char *link, GElf_Word checksum, char **path)
{
    (void)module, (void)name, (void)base;
    struct prof_elf_file *file = *user;
    /* Without a checksum, the link is to a shared dwz file, which libdw then finds by itself. */
    if (file->sought_debug_file || (link && !checksum))
        return -1;
    file->sought_debug_file = true;
    struct attempt attempt = {file, main_path ? main_path : "", checksum, link, .descriptor = -1};
    file->has_debug_file = (link && search(&attempt, link)) || search(&attempt, NULL);
    if (!file->has_debug_file && attempt.saw_other_build)
        prof_debug_info_note(&file->debug_info, link, "it is damaged, or belongs to another build");
    *path = attempt.path;
    return attempt.descriptor;
}

static bool read_tables(struct prof_elf_file *file)
{
    void **user;
    Dwarf_Addr bias;
    prof_dw.dwfl_report_end(file->session, NULL, NULL);
    prof_dw.dwfl_module_info(file->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    *user = file;
    file->elf = prof_dw.dwfl_module_getelf(file->module, &bias);
    Dwarf *dwarf = prof_dw.dwfl_module_getdwarf(file->module, &bias);
    if (!dwarf && prof_elf_has_debug_section(file->elf))
        prof_debug_info_note(
            &file->debug_info, ".debug_info",
            "it is damaged, or compressed in a way that this elfutils cannot read");
    else if (!dwarf && file->has_debug_file)
        prof_debug_info_note(&file->debug_info, "its debug file", prof_dw.dwfl_errmsg(-1));
    return !(dwarf && prof_debug_info_read(&file->debug_info, dwarf, bias)) &&
           !prof_symbol_table_read(&file->table, file->module);
}

struct prof_elf_file *prof_elf_file_open(const struct prof_elf_request *request)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    struct prof_elf_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->request = *request;
    file->request.copy = NULL;
    struct attempt attempt = {.file = file};
    if (search(&attempt, NULL) || (request->copy && try_candidate(request->copy, &attempt))) {
        file->session = prof_dw.dwfl_begin(&callbacks);
        /* At bias 0, so that its addresses are the file's own. */
        if (file->session)
            file->module = prof_dw.dwfl_report_elf(file->session, attempt.path, attempt.path,
                                                   attempt.descriptor, 0, true);
        if (!file->module)
            close(attempt.descriptor);
        free(attempt.path);
    }
    if (file->module && read_tables(file))
        return file;
    prof_elf_file_close(file);
    return NULL;
}

void prof_elf_file_close(struct prof_elf_file *file)
{
    if (!file)
        return;
    prof_keyed_free(&file->bodies);
    prof_debug_info_free(&file->debug_info);
    prof_symbol_table_free(&file->table);
    if (file->session)
        prof_dw.dwfl_end(file->session);
    free(file);
}

const char *prof_elf_file_problem(const struct prof_elf_file *file)
{
    return file->debug_info.problem[0] ? file->debug_info.problem : NULL;
}
