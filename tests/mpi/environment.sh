# shellcheck shell=bash
# Lets Open MPI run many ranks on few cores, as root too, and keeps it on this machine.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
# It would look for ssh even with nothing to use it for.
export OMPI_MCA_plm=isolated
# MPICH would look for network cards, and warn of what it finds.
export UCX_TLS=self,sm UCX_LOG_LEVEL=error
# hwloc would look for devices in each rank. Reading the names of PCI devices takes it a second
# under AddressSanitizer.
export HWLOC_COMPONENTS=-pci,-gl,-opencl
# MPI keeps memory to the end, from components that are unloaded by then.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
