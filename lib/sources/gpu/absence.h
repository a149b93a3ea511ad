/* Why there are no GPU records under `prof run`, as long as no runtime has told of its start. These
 * load nothing, so the recorder can use them too. */
#ifndef PROF_SOURCES_GPU_ABSENCE_H
#define PROF_SOURCES_GPU_ABSENCE_H

#include "session/source.h"

void prof_gpu_explain_no_cuda(struct prof_source_status *status);

/* `is_loaded`: whether the runtime's library has been. */
void prof_gpu_explain_no_hsa(bool is_loaded, struct prof_source_status *status);

#endif
