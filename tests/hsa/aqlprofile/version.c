/* What ROCr asks of the library before it gives out the table of its extension. */
#include "aqlprofile.h"

uint32_t hsa_ven_amd_aqlprofile_version_major(void)
{
    return 2;
}
