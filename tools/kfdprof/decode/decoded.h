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
	bool finished;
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
	uint64_t first_wave; /* how many waves have been taken */
	list_of(struct kfdprof_att_occupancy) occupancy;
	struct kfdprof_att_pc missing_code; /* where a wave without code started */
};

struct decode_plan {
	const struct inputs *inputs;
	unsigned int keep;    /* enum keep */
	unsigned int threads; /* 0 for as many as there are CPUs */
	/*
	 * These two are called for each trace in turn, on any thread. First, unless the file is
	 * unreadable or empty, come its waves, by begin, CU, SIMD and slot, in one call or more.
	 */
	void (*take_waves)(void *context, const struct decoded *decoded,
			   const struct kept_wave *waves, size_t count);
	void (*take)(void *context, const struct decoded *decoded);
	void *context;
};

void decode_all(const struct decode_plan *plan);

/* The target of the code that was given, if all of it is for another generation; or 0. */
uint32_t misfit_target(const struct inputs *inputs, const struct decoded *decoded);

/* Says what is wrong with a trace. Returns false if it could not be decoded at all. */
bool report_problems(const struct inputs *inputs, const struct decoded *decoded, bool code_matters);
