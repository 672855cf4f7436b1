/* SPDX-License-Identifier: MIT */
/* Reads back the traces that the fake writes for a rig's kernel. */
#pragma once

#include <kfdprof/decoder.h>

#include "tests/support/hardware.h"

/* Decodes a trace buffer, adding the header that gfx9 leaves to software. */
struct kfdprof_att_summary rig_decode(const struct rig *rig, const void *trace, size_t size,
				      unsigned int target_cu,
				      const struct kfdprof_decoder_opts *opts);

/* Fails unless the trace has no problem, and has the @waves and all that the fake says it wrote. */
void assert_whole_trace(const struct kfdprof_att_summary *summary, uint64_t waves);
