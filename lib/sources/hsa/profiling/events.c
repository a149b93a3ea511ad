/* The numbers are those of rocprofiler-sdk's counter definitions in ROCm 7.0. The sequencer's
 * levels are left out, since they mean something only through a second, accumulating counter. */
#include "sources/hsa/profiling/events.h"

#include "base/arithmetic.h"
#include <strings.h>

#define NONE PROF_HSA_NO_EVENT

/* clang-format off */
static const struct prof_hsa_event grbm_events[] = {
    {"GRBM_COUNT", {0, 0}}, {"GRBM_CPC_BUSY", {30, 30}}, {"GRBM_CPF_BUSY", {31, 31}},
    {"GRBM_CP_BUSY", {3, 3}}, {"GRBM_EA_BUSY", {35, 35}}, {"GRBM_GUI_ACTIVE", {2, 2}},
    {"GRBM_SPI_BUSY", {11, 11}}, {"GRBM_TA_BUSY", {13, 13}}, {"GRBM_TC_BUSY", {28, 28}},
    {"GRBM_UTCL2_BUSY", {34, 34}},
};

static const struct prof_hsa_event cpc_events[] = {
    {"CPC_CPC_STAT_BUSY", {25, 25}}, {"CPC_CPC_STAT_IDLE", {26, 26}},
    {"CPC_CPC_STAT_STALL", {27, 27}}, {"CPC_CPC_TCIU_BUSY", {28, 28}},
    {"CPC_CPC_TCIU_IDLE", {29, 29}}, {"CPC_CPC_UTCL2IU_BUSY", {30, 30}},
    {"CPC_CPC_UTCL2IU_IDLE", {31, 31}}, {"CPC_CPC_UTCL2IU_STALL", {32, 32}},
    {"CPC_ME1_BUSY_FOR_PACKET_DECODE", {13, 13}}, {"CPC_ME1_DC0_SPI_BUSY", {33, 33}},
    {"CPC_UTCL1_STALL_ON_TRANSLATION", {24, 24}},
};

static const struct prof_hsa_event cpf_events[] = {
    {"CPF_CMP_UTCL1_STALL_ON_TRANSLATION", {20, 20}}, {"CPF_CPF_STAT_BUSY", {23, 23}},
    {"CPF_CPF_STAT_IDLE", {24, 24}}, {"CPF_CPF_STAT_STALL", {25, 25}},
    {"CPF_CPF_TCIU_BUSY", {26, 26}}, {"CPF_CPF_TCIU_IDLE", {27, 27}},
    {"CPF_CPF_TCIU_STALL", {28, 28}},
};

static const struct prof_hsa_event spi_events[] = {
    {"SPI_CSN_BUSY", {48, 48}}, {"SPI_CSN_NUM_THREADGROUPS", {49, 49}}, {"SPI_CSN_WAVE", {52, 52}},
    {"SPI_CSN_WINDOW_VALID", {47, 47}}, {"SPI_RA_BAR_CU_FULL_CSN", {123, 123}},
    {"SPI_RA_BULKY_CU_FULL_CSN", {125, 125}}, {"SPI_RA_LDS_CU_FULL_CSN", {120, 120}},
    {"SPI_RA_REQ_NO_ALLOC", {79, 79}}, {"SPI_RA_REQ_NO_ALLOC_CSN", {85, 85}},
    {"SPI_RA_RES_STALL_CSN", {91, 91}}, {"SPI_RA_SGPR_SIMD_FULL_CSN", {115, 115}},
    {"SPI_RA_TGLIM_CU_FULL_CSN", {127, 127}}, {"SPI_RA_TMP_STALL_CSN", {97, 97}},
    {"SPI_RA_VGPR_SIMD_FULL_CSN", {109, 109}}, {"SPI_RA_WAVE_SIMD_FULL_CSN", {103, 103}},
    {"SPI_RA_WVLIM_STALL_CSN", {133, 133}}, {"SPI_SWC_CSC_WR", {189, 189}},
    {"SPI_VWC_CSC_WR", {195, 195}},
};

static const struct prof_hsa_event sq_events[] = {
    {"SQC_DCACHE_ATOMIC", {298, 298}}, {"SQC_DCACHE_BUSY_CYCLES", {NONE, 289}},
    {"SQC_DCACHE_HITS", {291, 291}}, {"SQC_DCACHE_INPUT_VALID_READYB", {260, 260}},
    {"SQC_DCACHE_MISSES", {292, 292}}, {"SQC_DCACHE_MISSES_DUPLICATE", {293, 293}},
    {"SQC_DCACHE_REQ", {290, 290}}, {"SQC_DCACHE_REQ_READ_1", {323, 323}},
    {"SQC_DCACHE_REQ_READ_16", {327, 327}}, {"SQC_DCACHE_REQ_READ_2", {324, 324}},
    {"SQC_DCACHE_REQ_READ_4", {325, 325}}, {"SQC_DCACHE_REQ_READ_8", {326, 326}},
    {"SQC_ICACHE_BUSY_CYCLES", {NONE, 269}}, {"SQC_ICACHE_HITS", {271, 271}},
    {"SQC_ICACHE_INPUT_VALID_READYB", {NONE, 257}}, {"SQC_ICACHE_MISSES", {272, 272}},
    {"SQC_ICACHE_MISSES_DUPLICATE", {273, 273}}, {"SQC_ICACHE_REQ", {270, 270}},
    {"SQC_TC_DATA_ATOMIC_REQ", {266, 266}}, {"SQC_TC_DATA_READ_REQ", {264, 264}},
    {"SQC_TC_DATA_WRITE_REQ", {265, 265}}, {"SQC_TC_INST_REQ", {263, 263}},
    {"SQC_TC_REQ", {262, 262}}, {"SQC_TC_STALL", {267, 267}}, {"SQ_ACTIVE_INST_ANY", {96, 101}},
    {"SQ_ACTIVE_INST_EXP_GDS", {101, 106}}, {"SQ_ACTIVE_INST_FLAT", {103, 108}},
    {"SQ_ACTIVE_INST_LDS", {98, 103}}, {"SQ_ACTIVE_INST_MISC", {102, 107}},
    {"SQ_ACTIVE_INST_SCA", {100, 105}}, {"SQ_ACTIVE_INST_VALU", {99, 104}},
    {"SQ_ACTIVE_INST_VMEM", {97, 102}}, {"SQ_BUSY_CU_CYCLES", {13, 13}}, {"SQ_BUSY_CYCLES", {3, 3}},
    {"SQ_CYCLES", {2, 2}}, {"SQ_IFETCH", {115, 120}}, {"SQ_INSTS", {25, 25}},
    {"SQ_INSTS_BRANCH", {64, 69}}, {"SQ_INSTS_EXP_GDS", {63, 68}}, {"SQ_INSTS_FLAT", {58, 62}},
    {"SQ_INSTS_FLAT_LDS_ONLY", {59, NONE}}, {"SQ_INSTS_GDS", {61, 66}}, {"SQ_INSTS_LDS", {60, 65}},
    {"SQ_INSTS_MFMA", {52, 56}}, {"SQ_INSTS_SALU", {56, 60}}, {"SQ_INSTS_SENDMSG", {65, 70}},
    {"SQ_INSTS_SMEM", {57, 61}}, {"SQ_INSTS_SMEM_NORM", {188, 187}}, {"SQ_INSTS_VALU", {26, 26}},
    {"SQ_INSTS_VALU_ADD_F16", {27, 27}}, {"SQ_INSTS_VALU_ADD_F32", {31, 31}},
    {"SQ_INSTS_VALU_ADD_F64", {35, 35}}, {"SQ_INSTS_VALU_CVT", {41, 41}},
    {"SQ_INSTS_VALU_FMA_F16", {29, 29}}, {"SQ_INSTS_VALU_FMA_F32", {33, 33}},
    {"SQ_INSTS_VALU_FMA_F64", {37, 37}}, {"SQ_INSTS_VALU_INT32", {39, 39}},
    {"SQ_INSTS_VALU_INT64", {40, 40}}, {"SQ_INSTS_VALU_MFMA_BF16", {44, 44}},
    {"SQ_INSTS_VALU_MFMA_F16", {43, 43}}, {"SQ_INSTS_VALU_MFMA_F32", {45, 45}},
    {"SQ_INSTS_VALU_MFMA_F64", {46, 46}}, {"SQ_INSTS_VALU_MFMA_F8", {NONE, 48}},
    {"SQ_INSTS_VALU_MFMA_I8", {42, 42}}, {"SQ_INSTS_VALU_MFMA_MOPS_BF16", {49, 51}},
    {"SQ_INSTS_VALU_MFMA_MOPS_F16", {48, 50}}, {"SQ_INSTS_VALU_MFMA_MOPS_F32", {50, 52}},
    {"SQ_INSTS_VALU_MFMA_MOPS_F64", {51, 53}}, {"SQ_INSTS_VALU_MFMA_MOPS_F8", {NONE, 55}},
    {"SQ_INSTS_VALU_MFMA_MOPS_I8", {47, 49}}, {"SQ_INSTS_VALU_MUL_F16", {28, 28}},
    {"SQ_INSTS_VALU_MUL_F32", {32, 32}}, {"SQ_INSTS_VALU_MUL_F64", {36, 36}},
    {"SQ_INSTS_VALU_TRANS_F16", {30, 30}}, {"SQ_INSTS_VALU_TRANS_F32", {34, 34}},
    {"SQ_INSTS_VALU_TRANS_F64", {38, 38}}, {"SQ_INSTS_VMEM", {55, 59}},
    {"SQ_INSTS_VMEM_RD", {54, 58}}, {"SQ_INSTS_VMEM_WR", {53, 57}}, {"SQ_INSTS_VSKIPPED", {66, 71}},
    {"SQ_INST_CYCLES_SALU", {112, 117}}, {"SQ_INST_CYCLES_SMEM", {111, 116}},
    {"SQ_INST_CYCLES_VMEM_RD", {105, 110}}, {"SQ_INST_CYCLES_VMEM_WR", {104, 109}},
    {"SQ_ITEMS", {14, 14}}, {"SQ_LDS_ADDR_CONFLICT", {122, 127}},
    {"SQ_LDS_ATOMIC_RETURN", {125, 130}}, {"SQ_LDS_BANK_CONFLICT", {121, 126}},
    {"SQ_LDS_IDX_ACTIVE", {126, 131}}, {"SQ_LDS_MEM_VIOLATIONS", {124, 129}},
    {"SQ_LDS_UNALIGNED_STALL", {123, 128}}, {"SQ_THREAD_CYCLES_VALU", {113, 118}},
    {"SQ_VALU_MFMA_BUSY_CYCLES", {72, 77}}, {"SQ_WAIT_ANY", {85, 90}},
    {"SQ_WAIT_INST_ANY", {88, 93}}, {"SQ_WAIT_INST_LDS", {91, 96}}, {"SQ_WAVES", {4, 4}},
    {"SQ_WAVES_EQ_64", {6, 6}}, {"SQ_WAVES_LT_16", {10, 10}}, {"SQ_WAVES_LT_32", {9, 9}},
    {"SQ_WAVES_LT_48", {8, 8}}, {"SQ_WAVES_LT_64", {7, 7}}, {"SQ_WAVES_RESTORED", {186, 185}},
    {"SQ_WAVES_SAVED", {187, 186}}, {"SQ_WAVE_CYCLES", {74, 79}},
};

static const struct prof_hsa_event ta_events[] = {
    {"TA_ADDR_STALLED_BY_TC_CYCLES", {54, 42}}, {"TA_ADDR_STALLED_BY_TD_CYCLES", {55, 43}},
    {"TA_BUFFER_ATOMIC_WAVEFRONTS", {47, 35}}, {"TA_BUFFER_COALESCED_READ_CYCLES", {52, 40}},
    {"TA_BUFFER_COALESCED_WRITE_CYCLES", {53, 41}}, {"TA_BUFFER_READ_WAVEFRONTS", {45, 33}},
    {"TA_BUFFER_TOTAL_CYCLES", {49, 37}}, {"TA_BUFFER_WAVEFRONTS", {44, 32}},
    {"TA_BUFFER_WRITE_WAVEFRONTS", {46, 34}}, {"TA_DATA_STALLED_BY_TC_CYCLES", {56, 44}},
    {"TA_FLAT_ATOMIC_WAVEFRONTS", {103, 54}}, {"TA_FLAT_READ_WAVEFRONTS", {101, 52}},
    {"TA_FLAT_WAVEFRONTS", {100, 51}}, {"TA_FLAT_WRITE_WAVEFRONTS", {102, 53}},
    {"TA_TA_BUSY", {15, 13}}, {"TA_TOTAL_WAVEFRONTS", {32, 29}},
};

static const struct prof_hsa_event td_events[] = {
    {"TD_ATOMIC_WAVEFRONT", {26, 17}}, {"TD_COALESCABLE_WAVEFRONT", {32, 21}},
    {"TD_LOAD_WAVEFRONT", {25, 16}}, {"TD_SPI_STALL", {18, 15}}, {"TD_STORE_WAVEFRONT", {27, 18}},
    {"TD_TC_STALL", {15, 12}}, {"TD_TD_BUSY", {1, 1}},
};

static const struct prof_hsa_event tcp_events[] = {
    {"TCP_ATOMIC_TAGCONFLICT_STALL_CYCLES", {13, 12}}, {"TCP_GATE_EN1", {0, 0}},
    {"TCP_GATE_EN2", {1, 1}}, {"TCP_PENDING_STALL_CYCLES", {22, 21}},
    {"TCP_READ_TAGCONFLICT_STALL_CYCLES", {11, 10}}, {"TCP_TA_TCP_STATE_READ", {27, 25}},
    {"TCP_TCC_ATOMIC_WITHOUT_RET_REQ", {72, 68}}, {"TCP_TCC_ATOMIC_WITH_RET_REQ", {71, 67}},
    {"TCP_TCC_CC_ATOMIC_REQ", {83, 79}}, {"TCP_TCC_CC_READ_REQ", {81, 77}},
    {"TCP_TCC_CC_WRITE_REQ", {82, 78}}, {"TCP_TCC_NC_ATOMIC_REQ", {77, 73}},
    {"TCP_TCC_NC_READ_REQ", {75, 71}}, {"TCP_TCC_NC_WRITE_REQ", {76, 72}},
    {"TCP_TCC_READ_REQ", {69, 65}}, {"TCP_TCC_READ_REQ_LATENCY", {66, NONE}},
    {"TCP_TCC_RW_ATOMIC_REQ", {87, 82}}, {"TCP_TCC_RW_READ_REQ", {85, 80}},
    {"TCP_TCC_RW_WRITE_REQ", {86, 81}}, {"TCP_TCC_UC_ATOMIC_REQ", {80, 76}},
    {"TCP_TCC_UC_READ_REQ", {78, 74}}, {"TCP_TCC_UC_WRITE_REQ", {79, 75}},
    {"TCP_TCC_WRITE_REQ", {70, 66}}, {"TCP_TCC_WRITE_REQ_LATENCY", {67, NONE}},
    {"TCP_TCP_LATENCY", {65, NONE}}, {"TCP_TCP_TA_DATA_STALL_CYCLES", {6, 6}},
    {"TCP_TCR_TCP_STALL_CYCLES", {8, 8}}, {"TCP_TD_TCP_STALL_CYCLES", {7, 7}},
    {"TCP_TOTAL_ACCESSES", {29, 27}}, {"TCP_TOTAL_ATOMIC_WITHOUT_RET", {39, 37}},
    {"TCP_TOTAL_ATOMIC_WITH_RET", {38, 36}}, {"TCP_TOTAL_CACHE_ACCESSES", {60, 60}},
    {"TCP_TOTAL_READ", {30, 28}}, {"TCP_TOTAL_WRITE", {32, 30}},
    {"TCP_TOTAL_WRITEBACK_INVALIDATES", {45, 43}}, {"TCP_UTCL1_PERMISSION_MISS", {50, 49}},
    {"TCP_UTCL1_REQUEST", {47, 45}}, {"TCP_UTCL1_TRANSLATION_HIT", {49, 48}},
    {"TCP_UTCL1_TRANSLATION_MISS", {48, 47}}, {"TCP_VOLATILE", {28, 26}},
    {"TCP_WRITE_TAGCONFLICT_STALL_CYCLES", {12, 11}},
};

static const struct prof_hsa_event tcc_events[] = {
    {"TCC_ALL_TC_OP_INV_EVICT", {80, 80}}, {"TCC_ALL_TC_OP_WB_WRITEBACK", {73, 73}},
    {"TCC_ATOMIC", {14, 14}}, {"TCC_BUBBLE", {56, 56}}, {"TCC_BUSY", {2, 2}},
    {"TCC_CC_REQ", {7, 7}}, {"TCC_CYCLE", {1, 1}}, {"TCC_EA0_ATOMIC", {NONE, 36}},
    {"TCC_EA0_ATOMIC_LEVEL", {NONE, 37}}, {"TCC_EA0_RDREQ", {NONE, 38}},
    {"TCC_EA0_RDREQ_32B", {NONE, 39}}, {"TCC_EA0_RDREQ_DRAM", {NONE, 102}},
    {"TCC_EA0_RDREQ_DRAM_CREDIT_STALL", {NONE, 43}}, {"TCC_EA0_RDREQ_GMI_CREDIT_STALL", {NONE, 42}},
    {"TCC_EA0_RDREQ_IO_CREDIT_STALL", {NONE, 41}}, {"TCC_EA0_RDREQ_LEVEL", {NONE, 44}},
    {"TCC_EA0_RD_UNCACHED_32B", {NONE, 40}}, {"TCC_EA0_WRREQ", {NONE, 26}},
    {"TCC_EA0_WRREQ_64B", {NONE, 27}}, {"TCC_EA0_WRREQ_DRAM", {NONE, 103}},
    {"TCC_EA0_WRREQ_DRAM_CREDIT_STALL", {NONE, 33}}, {"TCC_EA0_WRREQ_GMI_CREDIT_STALL", {NONE, 32}},
    {"TCC_EA0_WRREQ_IO_CREDIT_STALL", {NONE, 31}}, {"TCC_EA0_WRREQ_LEVEL", {NONE, 35}},
    {"TCC_EA0_WRREQ_PROBE_COMMAND", {NONE, 28}}, {"TCC_EA0_WRREQ_STALL", {NONE, 30}},
    {"TCC_EA0_WR_UNCACHED_32B", {NONE, 29}}, {"TCC_EA_ATOMIC", {36, NONE}},
    {"TCC_EA_ATOMIC_LEVEL", {37, NONE}}, {"TCC_EA_RDREQ", {38, NONE}},
    {"TCC_EA_RDREQ_32B", {39, NONE}}, {"TCC_EA_RDREQ_DRAM", {102, NONE}},
    {"TCC_EA_RDREQ_DRAM_CREDIT_STALL", {43, NONE}}, {"TCC_EA_RDREQ_GMI_CREDIT_STALL", {42, NONE}},
    {"TCC_EA_RDREQ_IO_CREDIT_STALL", {41, NONE}}, {"TCC_EA_RDREQ_LEVEL", {44, NONE}},
    {"TCC_EA_RD_UNCACHED_32B", {40, NONE}}, {"TCC_EA_WRREQ", {26, NONE}},
    {"TCC_EA_WRREQ_64B", {27, NONE}}, {"TCC_EA_WRREQ_DRAM", {103, NONE}},
    {"TCC_EA_WRREQ_DRAM_CREDIT_STALL", {33, NONE}}, {"TCC_EA_WRREQ_GMI_CREDIT_STALL", {32, NONE}},
    {"TCC_EA_WRREQ_IO_CREDIT_STALL", {31, NONE}}, {"TCC_EA_WRREQ_LEVEL", {35, NONE}},
    {"TCC_EA_WRREQ_STALL", {30, NONE}}, {"TCC_EA_WR_UNCACHED_32B", {29, NONE}},
    {"TCC_HIT", {17, 17}}, {"TCC_INTERNAL_PROBE", {NONE, 11}}, {"TCC_MISS", {19, 19}},
    {"TCC_NC_REQ", {5, 5}}, {"TCC_NORMAL_EVICT", {74, 74}}, {"TCC_NORMAL_WRITEBACK", {68, 68}},
    {"TCC_PROBE", {9, 9}}, {"TCC_PROBE_ALL", {10, 10}}, {"TCC_PROBE_EVICT", {NONE, 81}},
    {"TCC_READ", {12, 12}}, {"TCC_REQ", {3, 3}}, {"TCC_RW_REQ", {8, 8}},
    {"TCC_STREAMING_REQ", {4, 4}}, {"TCC_TAG_STALL", {45, 45}},
    {"TCC_TOO_MANY_EA_WRREQS_STALL", {34, 34}}, {"TCC_UC_REQ", {6, 6}}, {"TCC_WRITE", {13, 13}},
    {"TCC_WRITEBACK", {22, 22}},
};

static const struct prof_hsa_event tca_events[] = {
    {"TCA_BUSY", {2, 2}}, {"TCA_CYCLE", {1, 1}},
};
/* clang-format on */

#define BLOCK(name, events, what)                                 \
    {                                                             \
        name, "An event of " what, events, PROF_LENGTH_OF(events) \
    }

const struct prof_hsa_block prof_hsa_blocks[PROF_HSA_BLOCK_COUNT] = {
    BLOCK("GRBM", grbm_events, "the graphics register bus manager, which knows what is busy"),
    BLOCK("CPC", cpc_events, "the command processor's compute engine"),
    BLOCK("CPF", cpf_events, "the command processor's fetcher"),
    BLOCK("SPI", spi_events, "the shader processor input, which launches waves"),
    BLOCK("SQ", sq_events, "the sequencer, which issues instructions, and of its caches"),
    BLOCK("TA", ta_events, "the address units of vector memory"),
    BLOCK("TD", td_events, "the data units of vector memory"),
    BLOCK("TCP", tcp_events, "the vector L1 caches"),
    BLOCK("TCC", tcc_events, "the L2 cache"),
    BLOCK("TCA", tca_events, "the L2 cache's arbiters"),
};

enum prof_hsa_family prof_hsa_family_of(const char *architecture)
{
    if (strncasecmp(architecture, "gfx90a", 6) == 0)
        return PROF_HSA_GFX90A;
    return strncasecmp(architecture, "gfx94", 5) == 0 ? PROF_HSA_GFX942 : PROF_HSA_FAMILY_COUNT;
}
