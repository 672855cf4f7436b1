// SPDX-License-Identifier: MIT
/*
 * What events count unless a test says otherwise: one imaginary kernel that keeps the vector ALUs
 * 45 % busy and hits in L2 70 % of the time. The numbers of the events are AMD's; the rates are
 * chosen so that parts add up to their wholes and derived percentages are plausible.
 */
#include "fakekfd/hw/blocks.h"

#define NO (-1)
#define SQ_ACCUM_PREV 1
#define SQ_BUSY_CYCLES 3
#define SQ_WAVES 4

/* Columns are in the order of enum fk_generation. gfx9 counts a wave's time in fours of cycles. */
/* clang-format off */
static const struct {
	enum fk_block_id block;
	int16_t number[FK_GENERATIONS];
	enum fk_basis basis;
	float rate;
} modelled[] = {
	{ FK_GRBM, {   0,   0,   0,   0,   0,   0 }, FK_ALL_CYCLES, 1 }, /* COUNT */
	{ FK_GRBM, {   2,   2,   2,   2,   2,   2 }, FK_ACTIVE_CYCLES, 1 }, /* GUI_ACTIVE */
	{ FK_GRBM, {   3,   3,   3,  NO,  NO,   3 }, FK_BUSY_CYCLES, 0.97 }, /* CP_BUSY */
	{ FK_GRBM, {  30,  30,  30,  NO,  NO,  30 }, FK_BUSY_CYCLES, 0.95 }, /* CPC_BUSY */
	{ FK_GRBM, {  31,  31,  31,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.2 }, /* CPF_BUSY */
	{ FK_GRBM, {  11,  11,  11,  NO,  NO,  11 }, FK_BUSY_CYCLES, 0.9 }, /* SPI_BUSY */
	{ FK_GRBM, {  13,  13,  13,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.55 }, /* TA_BUSY */
	{ FK_GRBM, {  28,  28,  28,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.6 }, /* TC_BUSY */
	{ FK_GRBM, {  35,  35,  35,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.35 }, /* EA_BUSY */

	{ FK_CPC, {  25,  25,  25,  NO,  NO,  NO }, FK_ACTIVE_CYCLES, 1 }, /* CPC_STAT_BUSY */
	{ FK_CPC, {  26,  26,  26,  NO,  NO,  NO }, FK_IDLE_CYCLES, 1 }, /* CPC_STAT_IDLE */

	{ FK_CPF, {  23,  23,  23,  NO,  NO,  NO }, FK_ACTIVE_CYCLES, 1 }, /* CPF_STAT_BUSY */
	{ FK_CPF, {  24,  24,  24,  NO,  NO,  NO }, FK_IDLE_CYCLES, 1 }, /* CPF_STAT_IDLE */

	{ FK_SPI, {  48,  48,  48,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.9 }, /* CSN_BUSY */
	{ FK_SPI, {  52,  52,  52,  NO,  NO,  NO }, FK_WAVES, 1 }, /* CSN_WAVE */

	{ FK_SQ, {   2,   2,   2,  NO,  NO,  NO }, FK_ALL_CYCLES, 1 }, /* CYCLES */
	{ FK_SQ, {   3,   3,   3,   3,   3,   3 }, FK_BUSY_CYCLES, 1 }, /* BUSY_CYCLES */
	{ FK_SQ, {  13,  13,  13,  NO,  NO,  NO }, FK_CU_CYCLES, 1 }, /* BUSY_CU_CYCLES */
	{ FK_SQ, {   4,   4,   4,   4,   4,   4 }, FK_WAVES, 1 }, /* WAVES */
	{ FK_SQ, {   6,   6,   6,  NO,  NO,   5 }, FK_WAVES, 1 }, /* WAVES_EQ_64; WAVES_32 */
	{ FK_SQ, {   7,   7,   7,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_LT_64 */
	{ FK_SQ, {   8,   8,   8,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_LT_48 */
	{ FK_SQ, {   9,   9,   9,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_LT_32 */
	{ FK_SQ, {  10,  10,  10,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_LT_16 */
	{ FK_SQ, { 187, 186, 202,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_SAVED */
	{ FK_SQ, { 186, 185, 201,  NO,  NO,  NO }, FK_WAVES, 0 }, /* WAVES_RESTORED */
	{ FK_SQ, {  14,  14,  14,  NO,  NO,  NO }, FK_WAVES, 64 }, /* ITEMS */
	{ FK_SQ, {   5,   5,   5,  NO,  NO,   6 }, FK_WAVE_CYCLES, 1 }, /* LEVEL_WAVES */
	{ FK_SQ, {  74,  79,  95,  NO,  NO,  NO }, FK_WAVE_CYCLES, 0.25 }, /* WAVE_CYCLES */
	{ FK_SQ, {  85,  90, 106,  NO,  NO,  NO }, FK_WAVE_CYCLES, 0.125 }, /* WAIT_ANY */
	{ FK_SQ, {  88,  93, 109,  NO,  NO,  NO }, FK_WAVE_CYCLES, 0.05 }, /* WAIT_INST_ANY */
	{ FK_SQ, {  96, 101, 117,  NO,  NO,  NO }, FK_WAVE_CYCLES, 0.075 }, /* ACTIVE_INST_ANY */
	{ FK_SQ, {  91,  96, 112,  NO,  NO,  NO }, FK_WAVE_CYCLES, 0.005 }, /* WAIT_INST_LDS */
	{ FK_SQ, {  NO,  NO,  NO,  24,  24,  32 }, FK_WAVE_CYCLES, 1 }, /* WAVE_CYCLES */
	{ FK_SQ, {  NO,  NO,  NO,  35,  27,  35 }, FK_WAVE_CYCLES, 0.5 }, /* WAIT_ANY */
	{ FK_SQ, {  NO,  NO,  NO,  26,  26,  34 }, FK_WAVE_CYCLES, 0.2 }, /* WAIT_INST_ANY */
	{ FK_SQ, {  NO,  NO,  NO,  29,  NO,  NO }, FK_WAVE_CYCLES, 0.005 }, /* WAIT_INST_LDS */
	{ FK_SQ, {  25,  25,  25,  NO,  NO,  NO }, FK_CU_CYCLES, 0.6 }, /* INSTS */
	{ FK_SQ, {  26,  26,  26,  62,  50, 128 }, FK_CU_CYCLES, 0.4 }, /* INSTS_VALU */
	{ FK_SQ, {  56,  60,  62,  58,  46,  67 }, FK_CU_CYCLES, 0.1 }, /* INSTS_SALU */
	{ FK_SQ, {  57,  61,  63,  59,  47,  68 }, FK_CU_CYCLES, 0.01 }, /* INSTS_SMEM */
	{ FK_SQ, { 188, 187, 203,  NO,  NO,  69 }, FK_CU_CYCLES, 0.01 }, /* INSTS_SMEM_NORM */
	{ FK_SQ, {  55,  59,  61,  NO,  NO,  NO }, FK_CU_CYCLES, 0.03 }, /* INSTS_VMEM */
	{ FK_SQ, {  54,  58,  60,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* INSTS_VMEM_RD */
	{ FK_SQ, {  53,  57,  59,  NO,  NO,  NO }, FK_CU_CYCLES, 0.01 }, /* INSTS_VMEM_WR */
	{ FK_SQ, {  NO,  NO,  NO,  66,  54,  NO }, FK_CU_CYCLES, 0.02 }, /* INSTS_TEX_LOAD */
	{ FK_SQ, {  NO,  NO,  NO,  67,  55,  NO }, FK_CU_CYCLES, 0.01 }, /* INSTS_TEX_STORE */
	{ FK_SQ, {  58,  62,  64,  56,  44,  NO }, FK_CU_CYCLES, 0.021 }, /* INSTS_FLAT */
	{ FK_SQ, {  59,  NO,  NO,  NO,  NO,  NO }, FK_CU_CYCLES, 0 }, /* INSTS_FLAT_LDS_ONLY */
	{ FK_SQ, {  60,  65,  67,  57,  45,  NO }, FK_CU_CYCLES, 0.04 }, /* INSTS_LDS */
	{ FK_SQ, {  61,  66,  68,  54,  NO,  NO }, FK_CU_CYCLES, 0 }, /* INSTS_GDS */
	{ FK_SQ, {  64,  69,  71,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* INSTS_BRANCH */
	{ FK_SQ, {  52,  56,  58,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* INSTS_MFMA */
	{ FK_SQ, {  31,  31,  31,  NO,  NO,  NO }, FK_CU_CYCLES, 0.06 }, /* INSTS_VALU_ADD_F32 */
	{ FK_SQ, {  32,  32,  32,  NO,  NO,  NO }, FK_CU_CYCLES, 0.04 }, /* INSTS_VALU_MUL_F32 */
	{ FK_SQ, {  33,  33,  33,  NO,  NO,  NO }, FK_CU_CYCLES, 0.12 }, /* INSTS_VALU_FMA_F32 */
	{ FK_SQ, {  39,  39,  39,  NO,  NO,  NO }, FK_CU_CYCLES, 0.08 }, /* INSTS_VALU_INT32 */
	{ FK_SQ, {  48,  50,  51,  NO,  NO,  NO }, FK_CU_CYCLES, 0.64 }, /* INSTS_VALU_MFMA_MOPS_F16 */
	{ FK_SQ, {  72,  77,  93,  NO,  NO,  NO }, FK_CU_CYCLES, 0.64 }, /* VALU_MFMA_BUSY_CYCLES */
	{ FK_SQ, {  NO,  NO,  NO,  70,  58,  NO }, FK_CU_CYCLES, 0.6 }, /* INSTS_WAVE32 */
	{ FK_SQ, {  NO,  NO,  NO,  82,  70,  NO }, FK_CU_CYCLES, 0.6 }, /* WAVE32_INSTS */
	{ FK_SQ, {  NO,  NO,  NO,  83,  71,  NO }, FK_CU_CYCLES, 0 }, /* WAVE64_INSTS */
	{ FK_SQ, {  NO,  NO,  NO,  73,  61,  NO }, FK_CU_CYCLES, 0.4 }, /* INSTS_WAVE32_VALU */
	{ FK_SQ, {  NO,  NO,  NO,  72,  60,  NO }, FK_CU_CYCLES, 0.04 }, /* INSTS_WAVE32_LDS */
	{ FK_SQ, {  99, 104, 120,  NO,  NO,  NO }, FK_CU_CYCLES, 0.45 }, /* ACTIVE_INST_VALU */
	{ FK_SQ, { 113, 118, 134,  NO,  NO,  NO }, FK_CU_CYCLES, 27 }, /* THREAD_CYCLES_VALU */
	{ FK_SQ, { 100, 105, 121,  NO,  NO,  NO }, FK_CU_CYCLES, 0.11 }, /* ACTIVE_INST_SCA */
	{ FK_SQ, { 112, 117, 133,  NO,  NO,  NO }, FK_CU_CYCLES, 0.1 }, /* INST_CYCLES_SALU */
	{ FK_SQ, {  97, 102, 118,  NO,  NO,  NO }, FK_CU_CYCLES, 0.01 }, /* ACTIVE_INST_VMEM */
	{ FK_SQ, { 103, 108, 124,  NO,  NO,  NO }, FK_CU_CYCLES, 0.025 }, /* ACTIVE_INST_FLAT */
	{ FK_SQ, {  98, 103, 119,  NO,  NO,  NO }, FK_CU_CYCLES, 0.05 }, /* ACTIVE_INST_LDS */
	{ FK_SQ, {  NO,  NO,  NO, 106, 102,  NO }, FK_CU_CYCLES, 0.06 }, /* INST_CYCLES_VMEM */
	{ FK_SQ, {  NO,  NO,  NO, 103,  99,  NO }, FK_CU_CYCLES, 0.225 }, /* INST_CYCLES_VALU */
	{ FK_SQ, { 115, 120, 136,  NO,  NO,  NO }, FK_CU_CYCLES, 0.1 }, /* IFETCH */
	{ FK_SQ, { 116, 121, 137,  NO,  NO,  NO }, FK_CU_CYCLES, 2 }, /* IFETCH_LEVEL */
	{ FK_SQ, {  67,  72,  88,  NO,  NO,  NO }, FK_CU_CYCLES, 12 }, /* INST_LEVEL_VMEM */
	{ FK_SQ, {  68,  73,  89,  NO,  NO, 385 }, FK_CU_CYCLES, 1.2 }, /* INST_LEVEL_SMEM */
	{ FK_SQ, {  69,  74,  90,  88,  75, 392 }, FK_CU_CYCLES, 2.6 }, /* INST_LEVEL_LDS */
	{ FK_SQ, {  NO,  NO,  NO,  87,  NO,  NO }, FK_CU_CYCLES, 0 }, /* INST_LEVEL_GDS */
	{ FK_SQ, { 126, 131, 147,  NO,  NO,  NO }, FK_CU_CYCLES, 0.2 }, /* LDS_IDX_ACTIVE */
	{ FK_SQ, { 121, 126, 142,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* LDS_BANK_CONFLICT */
	{ FK_SQ, {  NO,  NO,  NO, 261, 293,  NO }, FK_CU_CYCLES, 0.2 }, /* SQC_LDS_IDX_ACTIVE */
	{ FK_SQ, {  NO,  NO,  NO, 256, 288,  NO }, FK_CU_CYCLES, 0.02 }, /* SQC_LDS_BANK_CONFLICT */
	{ FK_SQ, { 270, 270, 270,  NO,  NO,  NO }, FK_CU_CYCLES, 0.1 }, /* SQC_ICACHE_REQ */
	{ FK_SQ, { 271, 271, 271,  NO,  NO,  NO }, FK_CU_CYCLES, 0.098 }, /* SQC_ICACHE_HITS */
	{ FK_SQ, { 272, 272, 272,  NO,  NO,  NO }, FK_CU_CYCLES, 0.002 }, /* SQC_ICACHE_MISSES */
	{ FK_SQ, { 290, 290, 290,  NO,  NO,  NO }, FK_CU_CYCLES, 0.01 }, /* SQC_DCACHE_REQ */
	{ FK_SQ, { 291, 291, 291,  NO,  NO,  NO }, FK_CU_CYCLES, 0.009 }, /* SQC_DCACHE_HITS */
	{ FK_SQ, { 292, 292, 292,  NO,  NO,  NO }, FK_CU_CYCLES, 0.001 }, /* SQC_DCACHE_MISSES */

	{ FK_TA, {  15,  13,  13,  15,  15,  NO }, FK_BUSY_CYCLES, 0.5 }, /* TA_BUSY */
	{ FK_TA, {  32,  29,  29,  NO,  NO,  NO }, FK_CU_CYCLES, 0.03 }, /* TOTAL_WAVEFRONTS */
	{ FK_TA, { 100,  51,  51,  NO,  NO,  NO }, FK_CU_CYCLES, 0.021 }, /* FLAT_WAVEFRONTS */
	{ FK_TA, { 101,  52,  52,  NO,  NO,  NO }, FK_CU_CYCLES, 0.014 }, /* FLAT_READ_WAVEFRONTS */
	{ FK_TA, { 102,  53,  53,  NO,  NO,  NO }, FK_CU_CYCLES, 0.007 }, /* FLAT_WRITE_WAVEFRONTS */
	{ FK_TA, {  NO,  NO,  NO,  45,  45,  NO }, FK_CU_CYCLES, 0.006 }, /* BUFFER_LOAD_WAVEFRONTS */
	{ FK_TA, {  NO,  NO,  NO,  46,  46,  NO }, FK_CU_CYCLES, 0.003 }, /* BUFFER_STORE_WAVEFRONTS */

	{ FK_TD, {   1,   1,   1,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.55 }, /* TD_BUSY */
	{ FK_TD, {  15,  12,  12,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.2 }, /* TC_STALL */

	{ FK_TCP, {   0,   0,   0,  NO,  NO,  NO }, FK_BUSY_CYCLES, 1 }, /* GATE_EN1 */
	{ FK_TCP, {   1,   1,   1,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.7 }, /* GATE_EN2 */
	{ FK_TCP, {  22,  21,  21,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.2 }, /* PENDING_STALL_CYCLES */
	{ FK_TCP, {   6,   6,   6,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.15 }, /* TCP_TA_DATA_STALL_CYCLES */
	{ FK_TCP, {  27,  25,  25,  NO,  NO,  NO }, FK_CU_CYCLES, 0.03 }, /* TA_TCP_STATE_READ */
	{ FK_TCP, {  65,  NO,  64,  NO,  NO,  NO }, FK_CU_CYCLES, 10 }, /* TCP_LATENCY */
	{ FK_TCP, {  29,  27,  27,  NO,  NO,  NO }, FK_CU_CYCLES, 0.96 }, /* TOTAL_ACCESSES */
	{ FK_TCP, {  60,  60,  58,  NO,  NO,  NO }, FK_CU_CYCLES, 0.24 }, /* TOTAL_CACHE_ACCESSES */
	{ FK_TCP, {  NO,  NO,  NO,   9,   9,  NO }, FK_CU_CYCLES, 0.24 }, /* REQ */
	{ FK_TCP, {  NO,  NO,  NO,  17,  17,  NO }, FK_CU_CYCLES, 0.06 }, /* REQ_MISS */
	{ FK_TCP, {  47,  45,  43,  NO,  NO,  NO }, FK_CU_CYCLES, 0.24 }, /* UTCL1_REQUEST */
	{ FK_TCP, {  49,  48,  46,  NO,  NO,  NO }, FK_CU_CYCLES, 0.238 }, /* UTCL1_TRANSLATION_HIT */
	{ FK_TCP, {  48,  47,  45,  NO,  NO,  NO }, FK_CU_CYCLES, 0.002 }, /* UTCL1_TRANSLATION_MISS */
	{ FK_TCP, {  69,  65,  68,  NO,  NO,  NO }, FK_CU_CYCLES, 0.04 }, /* TCC_READ_REQ */
	{ FK_TCP, {  70,  66,  69,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* TCC_WRITE_REQ */
	{ FK_TCP, {  66,  NO,  65,  NO,  NO,  NO }, FK_CU_CYCLES, 12 }, /* TCC_READ_REQ_LATENCY */
	{ FK_TCP, {  67,  NO,  66,  NO,  NO,  NO }, FK_CU_CYCLES, 5 }, /* TCC_WRITE_REQ_LATENCY */
	{ FK_TCP, {  71,  67,  70,  NO,  NO,  NO }, FK_CU_CYCLES, 0 }, /* TCC_ATOMIC_WITH_RET_REQ */
	{ FK_TCP, {  72,  68,  71,  NO,  NO,  NO }, FK_CU_CYCLES, 0 }, /* TCC_ATOMIC_WITHOUT_RET_REQ */

	{ FK_TCC, {   1,   1,   1,  NO,  NO,  NO }, FK_ALL_CYCLES, 1 }, /* CYCLE */
	{ FK_TCC, {   2,   2,   2,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.6 }, /* BUSY */
	{ FK_TCC, {   3,   3,   6,  NO,  NO,  NO }, FK_CU_CYCLES, 0.06 }, /* REQ */
	{ FK_TCC, {  12,  12,  16,  NO,  NO,  NO }, FK_CU_CYCLES, 0.04 }, /* READ */
	{ FK_TCC, {  13,  13,  17,  NO,  NO,  NO }, FK_CU_CYCLES, 0.02 }, /* WRITE */
	{ FK_TCC, {  17,  17,  21,  NO,  NO,  NO }, FK_CU_CYCLES, 0.042 }, /* HIT */
	{ FK_TCC, {  19,  19,  23,  NO,  NO,  NO }, FK_CU_CYCLES, 0.018 }, /* MISS */
	{ FK_TCC, {  38,  38,  42,  NO,  NO,  NO }, FK_CU_CYCLES, 0.012 }, /* EA_RDREQ */
	{ FK_TCC, {  39,  39,  43,  NO,  NO,  NO }, FK_CU_CYCLES, 0.001 }, /* EA_RDREQ_32B */
	{ FK_TCC, {  56,  56,  62,  NO,  NO,  NO }, FK_CU_CYCLES, 0.008 }, /* BUBBLE */
	{ FK_TCC, {  26,  26,  30,  NO,  NO,  NO }, FK_CU_CYCLES, 0.006 }, /* EA_WRREQ */
	{ FK_TCC, {  27,  27,  31,  NO,  NO,  NO }, FK_CU_CYCLES, 0.005 }, /* EA_WRREQ_64B */
	{ FK_TCC, {  44,  44,  50,  NO,  NO,  NO }, FK_CU_CYCLES, 5 }, /* EA_RDREQ_LEVEL */
	{ FK_TCC, {  35,  35,  39,  NO,  NO,  NO }, FK_CU_CYCLES, 2 }, /* EA_WRREQ_LEVEL */
	{ FK_TCC, {  36,  36,  40,  NO,  NO,  NO }, FK_CU_CYCLES, 0 }, /* EA_ATOMIC */
	{ FK_TCC, {  37,  37,  41,  NO,  NO,  NO }, FK_CU_CYCLES, 0 }, /* EA_ATOMIC_LEVEL */

	{ FK_TCA, {   1,   1,   1,  NO,  NO,  NO }, FK_ALL_CYCLES, 1 }, /* CYCLE */
	{ FK_TCA, {   2,   2,   2,  NO,  NO,  NO }, FK_BUSY_CYCLES, 0.5 }, /* BUSY */

	{ FK_GRBMH, {  NO,  NO,  NO,  NO,  NO,   0 }, FK_ALL_CYCLES, 1 }, /* COUNT */
	{ FK_GRBMA, {  NO,  NO,  NO,  NO,  NO,   0 }, FK_ALL_CYCLES, 1 }, /* COUNT */

	{ FK_GL1A, {  NO,  NO,  NO,  NO,  NO,  77 }, FK_ALL_CYCLES, 1 }, /* CYCLE */

	{ FK_GL2A, {  NO,  NO,  NO,  NO,  NO,   1 }, FK_ALL_CYCLES, 1 }, /* CYCLE */

	{ FK_GL2C, {  NO,  NO,  NO,  42,  41,  84 }, FK_CU_CYCLES, 0.042 }, /* HIT */
	{ FK_GL2C, {  NO,  NO,  NO,  43,  42,  85 }, FK_CU_CYCLES, 0.018 }, /* MISS */
	{ FK_GL2C, {  NO,  NO,  NO,  96, 140, 117 }, FK_CU_CYCLES, 0.012 }, /* EA_RDREQ */
	{ FK_GL2C, {  NO,  NO,  NO,  99, 146, 119 }, FK_CU_CYCLES, 0.001 }, /* EA_RDREQ_32B */
	{ FK_GL2C, {  NO,  NO,  NO, 100, 147, 120 }, FK_CU_CYCLES, 0.003 }, /* EA_RDREQ_64B */
	{ FK_GL2C, {  NO,  NO,  NO, 101,  NO,  NO }, FK_CU_CYCLES, 0 }, /* EA_RDREQ_96B */
	{ FK_GL2C, {  NO,  NO,  NO, 102, 148, 121 }, FK_CU_CYCLES, 0.008 }, /* EA_RDREQ_128B */
	{ FK_GL2C, {  NO,  NO,  NO,  NO, 149, 122 }, FK_CU_CYCLES, 0 }, /* EA_RDREQ_256B */
	{ FK_GL2C, {  NO,  NO,  NO,  83, 108, 105 }, FK_CU_CYCLES, 0.006 }, /* EA_WRREQ */
	{ FK_GL2C, {  NO,  NO,  NO,  85, 114,  NO }, FK_CU_CYCLES, 0.005 }, /* EA_WRREQ_64B */
};
/* clang-format on */

static void describe_sq(enum fk_generation generation, struct fk_event *events)
{
	static const uint16_t accumulate_every_cycle[FK_GENERATIONS] = {
		185, 184, 200, SQ_ACCUM_PREV, SQ_ACCUM_PREV, SQ_ACCUM_PREV,
	};

	events[0].rate = 0;
	events[SQ_ACCUM_PREV] = (struct fk_event){ .accumulates = true, .rate = 0.25f };
	events[accumulate_every_cycle[generation]] =
		(struct fk_event){ .accumulates = true, .rate = 1 };
	events[SQ_BUSY_CYCLES].ungated = true;
	events[SQ_WAVES].ungated = true;
}

void fk_describe_events(enum fk_generation generation, enum fk_block_id block,
			struct fk_event events[FK_MAX_EVENTS])
{
	/* The rest are rare and differ from their neighbours, so that a wrong select shows. */
	for (unsigned int event = 0; event < FK_MAX_EVENTS; event++)
		events[event] = (struct fk_event){ .rate = (float)(1 + event % 31) / 1024,
						   .basis = FK_BUSY_CYCLES,
						   .ungated = block == FK_GRBM };
	for (size_t i = 0; i < ARRAY_SIZE(modelled); i++) {
		int event = modelled[i].number[generation];

		if (modelled[i].block == block && event != NO) {
			events[event].basis = modelled[i].basis;
			events[event].rate = modelled[i].rate;
		}
	}
	if (block == FK_SQ)
		describe_sq(generation, events);
}
