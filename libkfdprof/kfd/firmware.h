/* SPDX-License-Identifier: MIT */
/* AMD's stated firmware minimums. A version that cannot be read passes. */
#pragma once

#include <kfdprof/claim.h>
#include <kfdprof/sampler.h>

/* Return: 0 or -ENOPKG. */
int kp_firmware_check_sampling(const struct kfdprof_gpu *gpu, enum kfdprof_sample_method method,
			       struct kfdprof_error *error);

/* The version of the security processor's OS, or 0. */
uint32_t kp_firmware_sos(const struct kfdprof_gpu *gpu);
