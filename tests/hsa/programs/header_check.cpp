// Holds prof's own list of the API tables against whichever hsa_api_trace.h this is built with:
// each function's slot, whether it has one at all, and the sizes of its result and arguments.

// Without this, some versions look for the other headers in a folder that is not installed.
#define AMD_INTERNAL_BUILD
#include <hsa/hsa_api_trace.h>

#include <cstdio>
#include <string>
#include <type_traits>

#include "sources/hsa/runtime/functions.h"

// From sources/hsa/runtime/layout.h, whose other declarations clash with those of the real headers.
extern "C" {
struct prof_hsa_layout {
    uint32_t amd_slot_count;
    bool is_before_rocm_6;
};
bool prof_hsa_layout_of(const HsaApiTable *root, prof_hsa_layout *layout, char *refusal,
                        size_t refusal_size);
void *prof_hsa_slot_of(const HsaApiTable *root, const prof_hsa_layout *layout,
                       prof_hsa_function function);
}

namespace
{

struct slot {
    const void *address = nullptr;
    std::string sizes;
};

template <typename Type> std::string size_of()
{
    if constexpr (std::is_void_v<Type>)
        return "0";
    else if constexpr (std::is_class_v<Type>)
        return sizeof(Type) == 16 ? "88" : std::to_string(sizeof(Type));
    else
        return std::to_string(sizeof(Type)); // NOLINT(bugprone-sizeof-expression): pointers too
}

template <typename Result, typename... Arguments> slot describe(Result (*&member)(Arguments...))
{
    return {&member, (size_of<Result>() + ... + size_of<Arguments>())};
}

// An empty slot if the table has no such member.
template <typename Table, typename Getter> slot find(Table &table, Getter getter)
{
    if constexpr (std::is_invocable_v<Getter, Table &>)
        return getter(table);
    else
        return {};
}

struct checker {
    HsaApiTableContainer tables;
    prof_hsa_layout layout{};
    unsigned present = 0;
    unsigned wrong = 0;
};

void check(checker &state, const char *name, prof_hsa_function function, const char *sizes,
           const slot &real)
{
    if (prof_hsa_slot_of(&state.tables.root, &state.layout, function) != real.address) {
        std::printf("hsa_%s is not where prof looks for it\n", name);
        state.wrong++;
    } else if (real.address && real.sizes != sizes) {
        std::printf("hsa_%s has the sizes %s, not %s\n", name, real.sizes.c_str(), sizes);
        state.wrong++;
    }
    state.present += real.address != nullptr;
}

#define CHECK(table, name, sizes)                                                           \
    check(state, #name, PROF_HSA_FN_##name, sizes,                                          \
          find(state.tables.table, [](auto &it) -> decltype(describe(it.hsa_##name##_fn)) { \
              return describe(it.hsa_##name##_fn);                                          \
          }));
#define CHECK_CORE(name, result, arguments) CHECK(core, name, #result arguments)
#define CHECK_AMD(name, result, arguments) CHECK(amd_ext, name, #result arguments)

} // namespace

int main()
{
    checker state;
    char refusal[256] = "";
    if (!prof_hsa_layout_of(&state.tables.root, &state.layout, refusal, sizeof refusal)) {
        std::printf("refused: %s\n", refusal);
        return 1;
    }
    PROF_HSA_CORE_FUNCTIONS(CHECK_CORE)
    PROF_HSA_AMD_FUNCTIONS(CHECK_AMD)
    std::printf("%u functions checked against the header, %u wrong\n", state.present, state.wrong);
    return state.present == 0 || state.wrong != 0;
}
