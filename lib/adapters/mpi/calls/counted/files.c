/* MPI-IO. Its calls are regions. Those that move data have the bytes that they ask for. */
#include "../stand_in.h"

#define ACCESS(name, parameters, arguments)                                                 \
    OBSERVED(prof_is_recording(), name, parameters, arguments, prof_mpi_bytes(count, type), \
             prof_arg_uint("bytes", seen), (void)0)

#define PARAMETERS(buffer_type) \
    (MPI_File file, buffer_type buffer, count_type count, MPI_Datatype type)
#define ARGUMENTS (file, buffer, count, type)
#define PARAMETERS_AT(buffer_type) \
    (MPI_File file, MPI_Offset at, buffer_type buffer, count_type count, MPI_Datatype type)
#define ARGUMENTS_AT (file, at, buffer, count, type)

#define WAITS(name, parameters, arguments) \
    ACCESS(name, AND(parameters, MPI_Status *status), AND(arguments, status))

#define WAITS_OR_NOT(verb, form, parameters, arguments) \
    WAITS(File_##verb##form, parameters, arguments)     \
    ACCESS(File_i##verb##form, AND(parameters, MPI_Request *request), AND(arguments, request))

#define ALL_FORMS(verb, buffer_type)                                        \
    WAITS_OR_NOT(verb, , PARAMETERS(buffer_type), ARGUMENTS)                \
    WAITS_OR_NOT(verb, _all, PARAMETERS(buffer_type), ARGUMENTS)            \
    WAITS_OR_NOT(verb, _shared, PARAMETERS(buffer_type), ARGUMENTS)         \
    WAITS_OR_NOT(verb, _at, PARAMETERS_AT(buffer_type), ARGUMENTS_AT)       \
    WAITS_OR_NOT(verb, _at_all, PARAMETERS_AT(buffer_type), ARGUMENTS_AT)   \
    WAITS(File_##verb##_ordered, PARAMETERS(buffer_type), ARGUMENTS)        \
    ACCESS(File_##verb##_all_begin, PARAMETERS(buffer_type), ARGUMENTS)     \
    ACCESS(File_##verb##_ordered_begin, PARAMETERS(buffer_type), ARGUMENTS) \
    ACCESS(File_##verb##_at_all_begin, PARAMETERS_AT(buffer_type), ARGUMENTS_AT)

/* clang-format off */
ALL_FORMS(read, void *)
ALL_FORMS(write, const void *)

#ifndef PROF_MPI_LARGE_COUNTS

#define ENDS(name, buffer_type) \
    TIMED(name, (MPI_File file, buffer_type buffer, MPI_Status *status), (file, buffer, status))

ENDS(File_read_all_end, void *)
ENDS(File_read_at_all_end, void *)
ENDS(File_read_ordered_end, void *)
ENDS(File_write_all_end, const void *)
ENDS(File_write_at_all_end, const void *)
ENDS(File_write_ordered_end, const void *)

FOLLOWED(File_open, (MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *file),
         (comm, path, mode, info, file), prof_arg_string("path", path))
FOLLOWED(File_delete, (const char *path, MPI_Info info), (path, info), prof_arg_string("path", path))
TIMED(File_set_view,
      (MPI_File file, MPI_Offset start, MPI_Datatype unit, MPI_Datatype layout, const char *format,
       MPI_Info info),
      (file, start, unit, layout, format, info))
TIMED(File_set_size, (MPI_File file, MPI_Offset size), (file, size))
TIMED(File_preallocate, (MPI_File file, MPI_Offset size), (file, size))
TIMED(File_seek_shared, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence))
TIMED(File_sync, (MPI_File file), (file))
TIMED(File_close, (MPI_File *file), (file))

#endif
/* clang-format on */
