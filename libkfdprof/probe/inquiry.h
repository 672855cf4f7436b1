/* SPDX-License-Identifier: MIT */
/* The driver's answers, got in a child so that this process's kernel state stays as it is. */
#pragma once

#include <kfdprof/sampler.h>

#include "libkfdprof/kfd/driver.h"

/* In each error, a code of 0 means that the answer was yes. */
struct kp_sampling_answer {
	struct kfdprof_error error;
	struct kfdprof_sample_format format;
};

struct kp_gpu_answers {
	int ptl; /* the kernel's answer to dropping a hold that the child does not have */
	struct kp_sampling_answer host_trap, stochastic;
};

struct kp_inquiry {
	size_t mapped_size;
	struct kfdprof_error access; /* if this failed, nothing below is set */
	struct kp_driver driver;     /* the child's: its descriptor means nothing here */
	int lock; /* the answer to locking a GPU that does not exist: -EINVAL if we may lock */
	bool has_spm;
	struct kp_gpu_answers gpus[];
};

/* NULL if out of memory. */
struct kp_inquiry *kp_inquire(const struct kfdprof *handle);
void kp_inquiry_free(struct kp_inquiry *inquiry);
