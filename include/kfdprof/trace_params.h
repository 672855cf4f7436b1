/* SPDX-License-Identifier: MIT */
/* What a thread trace (ATT) looks at. A target that is not active gives an empty trace. */
#ifndef KFDPROF_TRACE_PARAMS_H
#define KFDPROF_TRACE_PARAMS_H

#include <kfdprof/cu_mask.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFDPROF_TRACE_MAX_SES 64

/** What the user asked for. All zero chooses everything automatically. */
struct kfdprof_trace_opts {
	size_t size; /* sizeof(*opts) */
	/* Bit xcc * se_per_xcc + se. 0 picks SE 0 for a given target, else the first with any. */
	uint64_t se_mask;
	uint64_t buffer_size; /* bytes for all SEs together; 0 picks 128 MiB */
	/* The mask of the queue to be traced; NULL if it may use every CU. */
	const struct kfdprof_queue_mask *queue_mask;
	uint32_t target_cu;   /* physical, in array 0; a WGP from gfx10 on */
	uint32_t simd_select; /* a mask on gfx9, later, its low two bits name one SIMD */
	bool has_target_cu;   /* else the lowest that is usable in every traced SE */
	/* Else all four on gfx9. Later, SIMD 3 of a given target as in rocprofv3, or else SIMD 0.
	 */
	bool has_simd_select;
};

/** Checked and complete parameters. */
struct kfdprof_trace_params {
	uint64_t se_mask;
	uint64_t buffer_size;
	uint64_t se_buffer_size; /* each traced SE's share; every other SE keeps 4 KiB */
	uint32_t target_cu;
	uint32_t simd_select;
	uint16_t usable_targets; /* every target that would do for these SEs */
	bool verified; /* false if a traced SE's CUs are not known, so the target is a guess */
};

/** kfdprof_cus_per_target() - 2 where a target is a WGP of two CUs, else 1 */
uint32_t kfdprof_cus_per_target(const struct kfdprof_gpu *gpu);

/**
 * kfdprof_trace_params_resolve() - check @opts against the GPU and choose what they leave open
 * @opts: NULL for defaults
 *
 * Return: 0; -EINVAL, with the valid choices named in @error; -EOPNOTSUPP for an unknown GPU.
 */
int kfdprof_trace_params_resolve(struct kfdprof_gpu *gpu, const struct kfdprof_trace_opts *opts,
				 struct kfdprof_trace_params *out, struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
