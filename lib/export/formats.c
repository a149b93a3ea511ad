#include "export/export.h"

#include "base/error.h"
#include "base/text.h"

extern const struct prof_export_format prof_perfetto_format, prof_chrome_format, prof_rocpd_format,
    prof_otf2_format, prof_folded_format, prof_csv_format, prof_att_format;

#if !PROF_HAVE_ROCPD
const struct prof_export_format prof_rocpd_format = {
    .name = "rocpd", .needs = "SQLite (libsqlite3-dev) and PROF_WITH_ROCPD"};
#endif

#if !PROF_HAVE_OTF2
const struct prof_export_format prof_otf2_format = {
    .name = "otf2", .needs = "libotf2 3 (libopen-trace-format2-dev) and PROF_WITH_OTF2"};
#endif

const struct prof_export_format *const prof_export_formats[] = {
    &prof_perfetto_format, &prof_chrome_format, &prof_rocpd_format, &prof_otf2_format,
    &prof_folded_format,   &prof_csv_format,    &prof_att_format,   NULL,
};

int prof_export_format_named(const char *name, const struct prof_export_format **format)
{
    const struct prof_export_format *const *known = prof_export_formats;
    while (*known && !prof_same_word(name, (*known)->name))
        known++;
    *format = *known;
    if (!*known)
        return PROF_FAIL(EINVAL, "there is no export format '%.100s'", name);
    return (*known)->write
               ? 0
               : PROF_FAIL(ENOTSUP, "this prof was built without the %s format, which needs %s",
                           (*known)->name, (*known)->needs);
}
