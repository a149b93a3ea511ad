#include "sources/hsa/hip/functions.h"

#include <fnmatch.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PER_THREAD_SUFFIX "_spt"

/* These return no hipError_t, or are for tools. */
static const char *const untraced[] = {
    "hipApiName",        "hipCreateChannelDesc", "hipGetCmdName",     "hipGetErrorName",
    "hipGetErrorString", "hipGetStreamDeviceId", "hipKernelNameRef*", "hip*ActivityCallback",
    "hip*ApiCallback",   "hip*TracerCallback",
};

/* The two that have C++ linkage. */
static const struct {
    const char *symbols;
    const char *name;
} mangled[] = {{"_Z24hipExtModuleLaunchKernelP*", "hipExtModuleLaunchKernel"},
               {"_Z24hipHccModuleLaunchKernelP*", "hipHccModuleLaunchKernel"}};

/* The functions that launch work. A dim3 takes two words. */
static const struct {
    int word;
    const char *names;
} streams[] = {
    {PROF_HIP_STREAM_IS_IMPLIED,
     " hipMemcpy hipMemcpy2D hipMemcpy3D hipMemcpyDtoD hipMemcpyDtoH hipMemcpyHtoD hipMemcpyPeer"
     " hipMemcpyFromSymbol hipMemcpyToSymbol hipMemcpyParam2D hipDrvMemcpy3D hipMemset hipMemset2D"
     " hipMemset3D hipMemsetD8 hipMemsetD16 hipMemsetD32 "},
    {1, " hipGraphLaunch hipMemcpy3DAsync hipMemcpyParam2DAsync hipDrvMemcpy3DAsync "},
    {3, " hipMemcpyDtoDAsync hipMemcpyDtoHAsync hipMemcpyHtoDAsync hipMemsetAsync hipMemsetD8Async"
        " hipMemsetD16Async hipMemsetD32Async "},
    {4, " hipMemcpyAsync hipMemcpyWithStream "},
    {5, " hipMemcpyPeerAsync hipMemcpyFromSymbolAsync hipMemcpyToSymbolAsync hipMemset2DAsync "},
    {7, " hipLaunchKernel hipExtLaunchKernel hipLaunchCooperativeKernel hipMemcpy2DAsync "},
    {8, " hipModuleLaunchKernel hipModuleLaunchCooperativeKernel hipExtModuleLaunchKernel"
        " hipHccModuleLaunchKernel "},
};

static int stream_word_of(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        for (const char *space = streams[i].names; space[1]; space = strchr(space + 1, ' '))
            if (strncmp(space + 1, name, length) == 0 && space[1 + length] == ' ')
                return streams[i].word;
    return PROF_HIP_STREAM_IS_UNKNOWN;
}

bool prof_hip_describe(struct prof_hip_function *function)
{
    const char *name = function->symbol;
    for (size_t i = 0; i < COUNT_OF(mangled); i++)
        if (fnmatch(mangled[i].symbols, name, 0) == 0)
            name = mangled[i].name;
    if (strncmp(name, "hip", 3) != 0 || name[3] < 'A' || name[3] > 'Z')
        return false;
    for (size_t i = 0; i < COUNT_OF(untraced); i++)
        if (fnmatch(untraced[i], name, 0) == 0)
            return false;
    function->name = name;
    function->is_per_thread = fnmatch("*" PER_THREAD_SUFFIX, name, 0) == 0;
    function->stream_word = stream_word_of(
        name, strlen(name) - (function->is_per_thread ? strlen(PER_THREAD_SUFFIX) : 0));
    return true;
}
