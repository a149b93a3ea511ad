/* Annotations: what a program says about itself.
 *
 * Every started session receives them; without one they cost a load and a branch. None can fail:
 * what cannot be recorded is counted (see prof_loss). They are ignored on prof's own threads, and
 * so inside callbacks. A NULL name is recorded as "(null)".
 *
 * Define PROF_DISABLE to compile them away. Their arguments are then not evaluated, and they
 * need no library.
 */
#ifndef PROF_ANNOTATE_H
#define PROF_ANNOTATE_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Everything that a region or mark can carry. */
typedef struct prof_annotation {
    size_t size;
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
    const prof_arg *args;
    size_t arg_count;
} prof_annotation;

/** Begins a region inside the calling thread's current one. For a literal, PROF_BEGIN is faster. */
PROF_API void prof_begin(const char *name);
PROF_API void prof_begin_with(const prof_annotation *annotation);

/** Ends the calling thread's innermost region, however it was begun. */
PROF_API void prof_end(void);

/** Ends the region that has `inner` open regions inside it. Those stay open, and so overlap it.
 *  This is for adapters to interfaces with several stacks on a thread; 0 is prof_end(). */
PROF_API void prof_end_outer(uint32_t inner);

/** Each adds an argument to the calling thread's innermost region. */
PROF_API void prof_arg_int(const char *key, int64_t value);
PROF_API void prof_arg_uint(const char *key, uint64_t value);
PROF_API void prof_arg_double(const char *key, double value);
PROF_API void prof_arg_string(const char *key, const char *value);

/** Records an instant. */
PROF_API void prof_mark(const char *name);
PROF_API void prof_mark_with(const prof_annotation *annotation);

/** Records the value that a quantity has now. */
PROF_API void prof_counter(const char *name, double value);

/** Begins a range, which need not nest and may end on any thread. `category` may be NULL.
 *  Returns 0 when nothing is recording; ending that does nothing. */
PROF_API uint64_t prof_range_begin(const char *name, const char *category);
PROF_API void prof_range_end(uint64_t range);

/** Tags what this thread begins or launches with an id of yours, until the matching pop, which
 *  returns it (0 if there was none). These work before a session starts, too. */
PROF_API void prof_correlation_push(uint64_t id);
PROF_API uint64_t prof_correlation_pop(void);

/** 1 while a session is started, else 0: for skipping work that only serves an annotation. Like an
 *  annotation, it starts the tools. */
PROF_API int prof_is_recording(void);

/** Records a whole record that you made, for adapters to other runtimes: pass &record.header.
 *
 *  An event becomes the calling thread's. Its `region` and `correlation`, if its kind has them and
 *  they are zero, become that thread's too. Regions, which must nest, are refused.
 *  Of the descriptions, those of message.h are taken, for present and future sessions.
 *
 *  -EINVAL for another kind or a malformed record, and -E2BIG past a documented limit. */
PROF_API int prof_emit(const prof_record *record);

/** Names the calling thread in present and future sessions. The system's name for it stays. */
PROF_API void prof_thread_name(const char *name);

/** Attaches a fact to present and future sessions. */
PROF_API void prof_metadata(const char *key, const char *value);

#ifdef __cplusplus
}
#endif

#ifndef PROF_DISABLE

#include <prof/inline.h>

/** Begins a region whose name (and category) is a string literal, and notes file and line. */
#define PROF_BEGIN(name) PROF_INLINE_BEGIN(0, "" name)
#define PROF_BEGIN_IN(name, category) PROF_INLINE_BEGIN("" category, "" name)
#define PROF_END() prof_inline_end()

/** A region that lasts to the end of the enclosing block. In C, it needs GNU's cleanup attribute,
 *  which GCC, Clang and the compilers built on them have. */
#define PROF_SCOPE(name) PROF_INLINE_SCOPE(0, "" name, __COUNTER__)
#define PROF_SCOPE_IN(name, category) PROF_INLINE_SCOPE("" category, "" name, __COUNTER__)

#else

/* The call is checked and its variables count as used, but no code is left of it. */
#define PROF_DISABLED(call) (0 ? (void)(call) : (void)0)

#if defined(__GNUC__)
__attribute__((always_inline))
#endif
static inline uint64_t
prof_disabled_zero(void)
{
    return 0;
}

#define PROF_BEGIN(name) ((void)sizeof("" name))
#define PROF_BEGIN_IN(name, category) ((void)sizeof("" category name))
#define PROF_END() ((void)0)
#define PROF_SCOPE(name) PROF_BEGIN(name)
#define PROF_SCOPE_IN(name, category) PROF_BEGIN_IN(name, category)
#define prof_begin(...) PROF_DISABLED(prof_begin(__VA_ARGS__))
#define prof_begin_with(...) PROF_DISABLED(prof_begin_with(__VA_ARGS__))
#define prof_end() ((void)0)
#define prof_end_outer(...) PROF_DISABLED(prof_end_outer(__VA_ARGS__))
#define prof_arg_int(...) PROF_DISABLED(prof_arg_int(__VA_ARGS__))
#define prof_arg_uint(...) PROF_DISABLED(prof_arg_uint(__VA_ARGS__))
#define prof_arg_double(...) PROF_DISABLED(prof_arg_double(__VA_ARGS__))
#define prof_arg_string(...) PROF_DISABLED(prof_arg_string(__VA_ARGS__))
#define prof_mark(...) PROF_DISABLED(prof_mark(__VA_ARGS__))
#define prof_mark_with(...) PROF_DISABLED(prof_mark_with(__VA_ARGS__))
#define prof_counter(...) PROF_DISABLED(prof_counter(__VA_ARGS__))
#define prof_range_begin(...) (PROF_DISABLED(prof_range_begin(__VA_ARGS__)), prof_disabled_zero())
#define prof_range_end(...) PROF_DISABLED(prof_range_end(__VA_ARGS__))
#define prof_correlation_push(...) PROF_DISABLED(prof_correlation_push(__VA_ARGS__))
#define prof_correlation_pop() prof_disabled_zero()
#define prof_is_recording() ((int)prof_disabled_zero())
#define prof_emit(...) (PROF_DISABLED(prof_emit(__VA_ARGS__)), (int)prof_disabled_zero())
#define prof_thread_name(...) PROF_DISABLED(prof_thread_name(__VA_ARGS__))
#define prof_metadata(...) PROF_DISABLED(prof_metadata(__VA_ARGS__))

#endif

#endif
