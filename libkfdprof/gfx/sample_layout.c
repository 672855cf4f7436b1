// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/sample_layout.h"

#include "libkfdprof/gfx/generation.h"

/* clang-format off */
#define FIELD(name, word, high, low)                              \
	{ offsetof(struct kfdprof_sample, name), (high) - (low) + 1, \
	  8 * offsetof(struct kp_raw_sample, word) + (low) }
#define HW_ID(name, high, low) FIELD(name, hw_id, high, low)
#define D0(name, high, low) FIELD(name, snapshot[0], high, low)
#define D1(name, high, low) FIELD(name, snapshot[1], high, low)
#define D2(name, high, low) FIELD(name, snapshot[2], high, low)
#define ISSUE(name) KFDPROF_ISSUE_##name
#define STALL(name) KFDPROF_STALL_##name
#define PIPE(name) (1 << KFDPROF_PIPE_##name)

/* ROCr's header has the chiplet at bit 6, but its trap handler writes it at bit 8. */
#define CHIPLET FIELD(chiplet, wave, 13, 8)

static const struct kp_sample_field gfx9_wave[] = {
	FIELD(wave_in_group, wave, 5, 0), CHIPLET,
	HW_ID(wave_slot, 3, 0), HW_ID(simd, 5, 4), HW_ID(pipe, 7, 6), HW_ID(cu, 11, 8),
	HW_ID(shader_array, 12, 12), HW_ID(shader_engine, 15, 13), HW_ID(workgroup_slot, 19, 16),
	HW_ID(vmid, 23, 20), HW_ID(queue, 26, 24), HW_ID(micro_engine, 31, 30),
	{ 0 },
};

static const struct kp_sample_field gfx9_state[] = {
	D0(issued, 1, 1), D0(dual_issue, 2, 2), D0(issue_type, 6, 3), D0(stall_reason, 9, 7),
	D0(pipes_issued, 17, 10), D0(pipes_stalled, 25, 18), D1(wave_count, 5, 0),
	{ 0 },
};

static const uint8_t gfx9_issue_types[16] = {
	ISSUE(VALU), ISSUE(MATRIX), ISSUE(SCALAR), ISSUE(TEX), ISSUE(LDS), ISSUE(FLAT),
	ISSUE(EXPORT), ISSUE(MESSAGE), ISSUE(BARRIER), ISSUE(BRANCH_NOT_TAKEN), ISSUE(BRANCH_TAKEN),
	ISSUE(JUMP), ISSUE(OTHER), ISSUE(NO_INST),
};

static const uint8_t gfx9_stall_reasons[8] = {
	STALL(NO_INSTRUCTION_AVAILABLE), STALL(ALU_DEPENDENCY), STALL(WAITCNT),
	STALL(INTERNAL_INSTRUCTION), STALL(BARRIER_WAIT), STALL(ARBITER_NOT_WIN),
	STALL(ARBITER_WIN_EX_STALL), STALL(OTHER_WAIT),
};

static const uint16_t gfx9_pipes[8] = {
	PIPE(MISC), PIPE(EXPORT), PIPE(FLAT), PIPE(LDS), PIPE(VMEM_TEX), PIPE(SCALAR), PIPE(MATRIX),
	PIPE(VALU),
};

/* Bit 26 is an error flag. */
#define GFX9_SNAPSHOT                                                                     \
	.fields = gfx9_state, .valid_mask = 1 << 26 | 1, .valid = 1,                      \
	.issue_types = gfx9_issue_types, .stall_reasons = gfx9_stall_reasons, .pipes = gfx9_pipes

static const struct kp_snapshot_layout gfx942_snapshot = { GFX9_SNAPSHOT };
static const struct kp_snapshot_layout gfx950_snapshot = { GFX9_SNAPSHOT, .mid_macro = 1u << 31 };

/* Not a register: ROCr packs it from HW_ID1 and HW_ID2. */
#define GFX12_WAVE                                                                              \
	FIELD(wave_in_group, wave, 5, 0),                                                       \
	HW_ID(wave_slot, 4, 0), HW_ID(queue, 8, 5), HW_ID(cu, 13, 10), HW_ID(simd, 15, 14),     \
	HW_ID(shader_array, 16, 16), HW_ID(micro_engine, 17, 17), HW_ID(shader_engine, 19, 18), \
	HW_ID(pipe, 21, 20), HW_ID(workgroup_slot, 27, 23), HW_ID(vmid, 31, 28)

static const struct kp_sample_field gfx12_wave[] = { GFX12_WAVE, { 0 } };
static const struct kp_sample_field gfx1250_wave[] = { GFX12_WAVE, CHIPLET, { 0 } };

#define GFX12_STATE                                                                          \
	D0(issued, 1, 1), D0(issue_type, 5, 2), D0(stall_reason, 8, 6), D1(wave_count, 5, 0), \
	D2(load_cnt, 5, 0), D2(store_cnt, 11, 6), D2(bvh_cnt, 14, 12), D2(sample_cnt, 20, 15), \
	D2(ds_cnt, 26, 21), D2(km_cnt, 31, 27)

static const struct kp_sample_field gfx12_state[] = {
	GFX12_STATE, D1(pipes_issued, 13, 6), D1(pipes_stalled, 21, 14),
	{ 0 },
};

static const struct kp_sample_field gfx1250_state[] = {
	GFX12_STATE, D0(sampled_slot, 13, 9), D0(sampling_lock_error, 14, 14), D0(async_cnt, 25, 20),
	D0(tensor_cnt, 31, 26), D1(pipes_issued, 16, 9), D1(pipes_stalled, 24, 17),
	D1(xnack_cnt, 31, 26),
	{ 0 },
};

static const uint8_t gfx12_issue_types[16] = {
	ISSUE(VALU), ISSUE(SCALAR), ISSUE(TEX), ISSUE(LDS), ISSUE(LDS_DIRECT), ISSUE(EXPORT),
	ISSUE(MESSAGE), ISSUE(BARRIER), ISSUE(BRANCH_NOT_TAKEN), ISSUE(BRANCH_TAKEN), ISSUE(JUMP),
	ISSUE(OTHER), ISSUE(NO_INST), ISSUE(DUAL_VALU), ISSUE(FLAT), ISSUE(MATRIX),
};

static const uint8_t gfx12_stall_reasons[8] = {
	STALL(NO_INSTRUCTION_AVAILABLE), STALL(ALU_DEPENDENCY), STALL(WAITCNT),
	STALL(ARBITER_NOT_WIN), STALL(SLEEP_WAIT), STALL(BARRIER_WAIT), STALL(OTHER_WAIT),
	STALL(INTERNAL_INSTRUCTION),
};

static const uint16_t gfx12_pipes[8] = {
	PIPE(BRANCH_MESSAGE), PIPE(EXPORT), PIPE(LDS_DIRECT), PIPE(LDS), PIPE(VMEM_TEX),
	PIPE(SCALAR), PIPE(VALU),
};

#define GFX12_SNAPSHOT                                              \
	.valid_mask = 1, .valid = 1, .issue_types = gfx12_issue_types, \
	.stall_reasons = gfx12_stall_reasons, .pipes = gfx12_pipes

static const struct kp_snapshot_layout gfx12_snapshot = { GFX12_SNAPSHOT, .fields = gfx12_state };
static const struct kp_snapshot_layout gfx1250_snapshot = {
	GFX12_SNAPSHOT, .fields = gfx1250_state, .slot_mask = 0x1f << KP_SAMPLED_SLOT_SHIFT,
};

/* The buffer sizes are those that rocprofiler-sdk needed to stop losing samples. */
static const struct kp_sample_layout layouts[KP_GENERATION_COUNT] = {
	[KP_GFX90A]  = { gfx9_wave,    NULL,              4 },
	[KP_GFX942]  = { gfx9_wave,    &gfx942_snapshot,  64 },
	[KP_GFX950]  = { gfx9_wave,    &gfx950_snapshot,  64 },
	[KP_GFX12]   = { gfx12_wave,   &gfx12_snapshot,   4 },
	[KP_GFX1250] = { gfx1250_wave, &gfx1250_snapshot, 64 },
};
/* clang-format on */

const struct kp_sample_layout *kp_sample_layout_of(uint32_t target)
{
	const struct kp_sample_layout *layout = &layouts[kp_generation_of(target)];

	return layout->fields ? layout : NULL;
}

size_t kfdprof_sample_buffer_size(uint32_t target)
{
	return (size_t)layouts[kp_generation_of(target)].buffer_mib << 20;
}
