# What `prof report --mpi` loads, so that the command itself runs where there is no MPI. The module
# of a second MPI has its family in its name.
if(PROF_HAVE_MPI)
    foreach(family IN LISTS PROF_MPI_FAMILIES)
        set(name mpi-team)
        if(TARGET prof_${name}_module)
            string(APPEND name -${family})
        endif()
        prof_add_adapter_module(${name} module.c)
        prof_use_mpi(prof_${name}_module ${family})
    endforeach()
endif()
