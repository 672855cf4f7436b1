/* SPDX-License-Identifier: MIT */
#pragma once

#include <kfdprof/sampler.h>

#include "libkfdprof/kfd/driver.h"

/* kfdprof_sampler_query() on a given descriptor. Allocates nothing, so a forked child may call it.
 */
int kp_sample_format_query(const struct kp_driver *driver, const struct kfdprof_gpu *gpu,
			   enum kfdprof_sample_method method, struct kfdprof_sample_format *format,
			   struct kfdprof_error *error);

const char *kp_sample_method_name(enum kfdprof_sample_method method);

/* Methods and units go to the kernel as they are. */
_Static_assert(KFDPROF_SAMPLE_HOST_TRAP == KFD_PCS_HOST_TRAP &&
		       KFDPROF_SAMPLE_STOCHASTIC == KFD_PCS_STOCHASTIC &&
		       KFDPROF_SAMPLE_MICROSECONDS == KFD_PCS_MICROSECONDS &&
		       KFDPROF_SAMPLE_CYCLES == KFD_PCS_CYCLES &&
		       KFDPROF_SAMPLE_INSTRUCTIONS == KFD_PCS_INSTRUCTIONS,
	       "sampling enums");
