/* SPDX-License-Identifier: MIT */
/* Decoding many traces on several threads, and taking the results in order. */
#pragma once

#include "tools/kfdprof/decode/inputs.h"

/* The records to keep. Costs and the summary are always there. */
enum keep {
	KEEP_WAVES = 1 << 0,
	KEEP_INSTS = 1 << 1, /* these three need KEEP_WAVES */
	KEEP_WAITS = 1 << 2,
	KEEP_TIMELINES = 1 << 3,
	KEEP_OCCUPANCY = 1 << 4,
};

struct kept_wait {
	struct kfdprof_att_inst inst;
	enum kfdprof_wait_counter counter;
	size_t first_released, released_count;
};

struct kept_wave {
	struct kfdprof_att_wave wave;
	list_of(struct kfdprof_att_inst) insts;
	list_of(struct kept_wait) waits;
	list_of(struct kfdprof_att_step) released;
	list_of(struct kfdprof_att_span) timeline;
};

struct decoded {
	const struct trace_file *file;
	struct kfdprof_error error; /* with code 0 if there was none */
	struct kfdprof_decoder *decoder;
	const struct kfdprof_att_summary *summary;
	int64_t se;
	list_of(struct kept_wave) waves; /* by begin, CU, SIMD and slot */
	list_of(struct kfdprof_att_occupancy) occupancy;
	struct kfdprof_att_pc missing_code; /* where a wave without code started */
};

struct decode_plan {
	const struct inputs *inputs;
	unsigned int keep;    /* enum keep */
	unsigned int threads; /* 0 for as many as there are CPUs */
	/* Called on the caller's thread for each trace in turn, whether or not it was decoded. */
	void (*take)(void *context, const struct decoded *decoded);
	void *context;
};

void decode_all(const struct decode_plan *plan);

/* Says what is wrong with a trace. Returns false if it could not be decoded at all. */
bool report_problems(const struct inputs *inputs, const struct decoded *decoded, bool code_matters);
