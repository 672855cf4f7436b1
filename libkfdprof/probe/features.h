/* SPDX-License-Identifier: MIT */
#pragma once

#include <kfdprof/probe.h>

#include "libkfdprof/probe/inquiry.h"

#define KP_FEATURE_COUNT (KFDPROF_FEATURE_DISPATCH_LOG + 1)

/* Everything that is known about one GPU. */
struct kp_evidence {
	struct kfdprof_gpu *gpu;
	const struct kp_inquiry *inquiry;
	const struct kp_gpu_answers *answers;
	const struct kfdprof_verdict *kfd_access;
	struct kfdprof_verdict render_access;
	bool turn_taken;
	bool virtual_function;
};

void kp_judge(const struct kp_evidence *evidence, enum kfdprof_feature feature,
	      struct kfdprof_verdict *verdict);
