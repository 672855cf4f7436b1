/* SPDX-License-Identifier: MIT */
/* AMD's builder of counter streams, loaded at run time where it is installed. */
#pragma once

#include "tests/support/counting.h"

struct amd_event {
	uint32_t instance, event, accumulate, block;
};

/* One set of counters. Fill in the first part, and then call amd_profile_init(). */
struct amd_profile {
	void *(*allocate)(void *context, size_t size); /* the results, then the commands */
	void *context;

	uint64_t agent, handle;
	struct amd_event events[512];
	uint32_t event_count;
	struct {
		uint32_t start[16], stop[16], read[16];
	} packets;
};

bool have_aqlprofile(void);

/* Asks for each event once for each instance that @ours reads, as rocprofiler-sdk does. */
void amd_profile_init(struct amd_profile *profile, const struct kfdprof_gpu *gpu,
		      const struct kfdprof_event *events, const struct built_program *ours);

void amd_profile_build(struct amd_profile *profile);
void amd_profile_delete(struct amd_profile *profile);

/* What aqlprofile reports for an event, summed over all its instances. */
uint64_t amd_profile_total(const struct amd_profile *profile, const struct kfdprof_event *event);

/* The stream that one of the packets runs. */
struct kfdprof_stream amd_stream(const uint32_t packet[16]);
