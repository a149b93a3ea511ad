/* Who uses a function. Before version 17, Clang leaves no other trace of an OpenMP body's parent.
 */
#include "symbols/elf/file.h"

/* A body is static, so the code that uses it comes from the same object file and lies near it. */
#define FARTHEST (UINT64_C(8) << 20)

/* Whether the four bytes at `operand`, which has the address `place`, refer to `target`. */
static bool refers_to(const uint8_t *operand, uint64_t place, uint64_t target)
{
    int32_t value;
    memcpy(&value, operand, sizeof value);
    const bool is_lea = operand[-2] == 0x8d && (operand[-1] & 0xc7) == 0x05;
    const bool is_call_or_jump = (operand[-1] & 0xfe) == 0xe8;
    const bool is_move = (operand[-1] & 0xf8) == 0xb8;
    if (is_lea || is_call_or_jump)
        return place + sizeof value + (uint64_t)(int64_t)value == target;
    return is_move && (uint32_t)value == target;
}

static uint64_t search_section(const Elf_Data *code, uint64_t address,
                               const struct prof_symbol *function)
{
    const uint64_t target = function->range.start;
    for (uint64_t distance = 1; distance < FARTHEST && distance < code->d_size; distance++) {
        const uint64_t places[] = {target - distance, function->range.end + distance};
        for (size_t i = 0; i < 2; i++) {
            const uint64_t offset = places[i] - address;
            if (offset >= 2 && offset < code->d_size && code->d_size - offset >= sizeof(int32_t) &&
                refers_to((const uint8_t *)code->d_buf + offset, places[i], target))
                return places[i];
        }
    }
    return 0;
}

uint64_t prof_elf_file_find_reference(const struct prof_elf_file *file,
                                      const struct prof_symbol *function)
{
    GElf_Ehdr elf_header;
    if (!prof_dw.gelf_getehdr(file->elf, &elf_header) || elf_header.e_machine != EM_X86_64)
        return 0;
    for (Elf_Scn *section = NULL; (section = prof_dw.elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!prof_dw.gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            function->range.start - header.sh_addr >= header.sh_size)
            continue;
        const Elf_Data *code = prof_dw.elf_getdata(section, NULL);
        return code && code->d_buf ? search_section(code, header.sh_addr, function) : 0;
    }
    return 0;
}
