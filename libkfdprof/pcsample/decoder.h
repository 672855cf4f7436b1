/* SPDX-License-Identifier: MIT */
#pragma once

#include <kfdprof/sample.h>

/* kfdprof_sample_decode() as compiled for the oldest CPU, so that any machine can test it. */
size_t kp_sample_decode_baseline(struct kfdprof_sample_decoder *decoder, const void *records,
				 size_t count, struct kfdprof_sample *samples);
