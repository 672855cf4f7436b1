/* SPDX-License-Identifier: MIT */
/*
 * PC sampling control. The driver only makes waves trap; the samples come from the runtime's trap
 * handler, so pass kfdprof_sampler_trace_id() to ROCr or use the HSA layer to receive any.
 */
#ifndef KFDPROF_SAMPLER_H
#define KFDPROF_SAMPLER_H

#include <kfdprof/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfdprof_sample_method {
	KFDPROF_SAMPLE_HOST_TRAP = 1,
	KFDPROF_SAMPLE_STOCHASTIC,
};

enum kfdprof_sample_unit {
	KFDPROF_SAMPLE_MICROSECONDS,
	KFDPROF_SAMPLE_CYCLES,
	KFDPROF_SAMPLE_INSTRUCTIONS,
};

/** What one method accepts on one GPU. */
struct kfdprof_sample_format {
	enum kfdprof_sample_unit unit;
	bool power_of_two;
	uint64_t interval_min;
	uint64_t interval_max;
	uint64_t interval_default; /* long enough to be safe */
	uint64_t interval_in_use;  /* by any process; 0 if the method is idle */
	uint16_t version_major;	   /* of the driver's PC sampling */
	uint16_t version_minor;
};

/** kfdprof_sample_unit_name() - "microseconds", "cycles" or "instructions" */
const char *kfdprof_sample_unit_name(enum kfdprof_sample_unit unit);

/**
 * kfdprof_sampler_query() - ask the driver about one method. Opens /dev/kfd; changes nothing else.
 *
 * Return: 0; -ENOTTY if the driver has no PC sampling, or too old a one for this GPU; -EOPNOTSUPP
 * if the GPU lacks the method; -EBUSY under a debugger; -ENODEV.
 */
int kfdprof_sampler_query(struct kfdprof_gpu *gpu, enum kfdprof_sample_method method,
			  struct kfdprof_sample_format *format, struct kfdprof_error *error);

struct kfdprof_sampler;

struct kfdprof_sampler_opts {
	size_t size; /* sizeof(*opts) */
	/* In the method's unit. 0 shares the interval in use, or else picks the default. */
	uint64_t interval;
	enum kfdprof_sample_method method; /* 0 picks host trap */
	bool force_firmware;		   /* sample on firmware older than AMD's minimum */
};

/**
 * kfdprof_sampler_create() - reserve PC sampling on one GPU, sharing it if the interval agrees
 * @gpu: borrowed; must outlive the sampler
 * @out: release with kfdprof_sampler_destroy()
 *
 * Return: 0; -EEXIST if the method is in use at another interval; -EINVAL for an interval that
 * the GPU does not take; -ENOPKG; otherwise as kfdprof_sampler_query().
 */
int kfdprof_sampler_create(struct kfdprof_gpu *gpu, const struct kfdprof_sampler_opts *opts,
			   struct kfdprof_sampler **out, struct kfdprof_error *error);

uint32_t kfdprof_sampler_trace_id(const struct kfdprof_sampler *sampler);
uint64_t kfdprof_sampler_interval(const struct kfdprof_sampler *sampler);

/**
 * kfdprof_sampler_start() - make waves trap
 *
 * Return: 0; -EALREADY; -ESRCH if no runtime has bound this process to the GPU yet.
 */
int kfdprof_sampler_start(struct kfdprof_sampler *sampler, struct kfdprof_error *error);

/** kfdprof_sampler_stop() - Return: 0; -EALREADY if it was not started */
int kfdprof_sampler_stop(struct kfdprof_sampler *sampler, struct kfdprof_error *error);

/**
 * kfdprof_sampler_destroy() - stop if need be and give the reservation up. NULL is harmless.
 *
 * Also right after a runtime that adopted the trace id has destroyed it.
 */
void kfdprof_sampler_destroy(struct kfdprof_sampler *sampler);

#ifdef __cplusplus
}
#endif
#endif
