/* SPDX-License-Identifier: MIT */
/* What register writes in a trace tell: where waves start, and where code objects are loaded. */
#pragma once

#include <kfdprof/decoder.h>

#define COMPUTE_PGM_LO 0x0c
#define COMPUTE_PGM_HI 0x0d
#define SQ_THREAD_TRACE_USERDATA_2 0xc342

#define KP_PIPES 8 /* four pipes in each of two micro-engines */

struct kp_mapping {
	uint64_t id;
	uint64_t base;
	uint64_t size;
	bool loaded;
	bool overlaps;	 /* one that was loaded before, so it is not believed */
	bool from_start; /* loaded before the trace began, so true of earlier tokens too */
};

struct kp_markers {
	struct {
		uint32_t program[2];
		uint32_t fields[7]; /* of the marker being written, by type */
	} pipes[KP_PIPES];
	struct kfdprof_att_pc entry; /* of the last wave to start */
	uint8_t entry_pipes; /* a mask with that wave's pipe, until a write may have changed it */
	bool enabled;
	bool doubled_sizes; /* some size has its low half as its high half too */
	bool payload_due;
	uint8_t payload_type;
	struct kp_mapping *mappings;
	size_t count, capacity;
	size_t last_hit;
};

/* Whether a write to @reg can matter. */
static inline bool kp_markers_heed(uint32_t reg)
{
	return reg == COMPUTE_PGM_LO || reg == COMPUTE_PGM_HI || reg == SQ_THREAD_TRACE_USERDATA_2;
}

void kp_markers_reset(struct kp_markers *markers);
void kp_markers_compute_write(struct kp_markers *markers, unsigned int pipe, uint32_t reg,
			      uint32_t value);
int kp_markers_write(struct kp_markers *markers, unsigned int pipe, uint32_t reg, uint32_t value);

/* @address as an id and an ELF address, if it lies in code that is loaded now. */
struct kfdprof_att_pc kp_markers_pc(struct kp_markers *markers, uint64_t address);

void kp_markers_find_entry(struct kp_markers *markers, unsigned int pipe);

/* Where a wave from @pipe starts. Valid until the next call. */
static inline const struct kfdprof_att_pc *kp_markers_entry(struct kp_markers *markers,
							    unsigned int pipe)
{
	if (!(markers->entry_pipes >> pipe & 1))
		kp_markers_find_entry(markers, pipe);
	return &markers->entry;
}

/* Gives an id to an earlier @pc whose code object has been announced since. */
void kp_markers_revisit(const struct kp_markers *markers, struct kfdprof_att_pc *pc);

/*
 * Older profilers write both halves of a size alike, which makes code objects overlap. This is
 * where @pc lies by the low halves alone.
 */
struct kfdprof_att_pc kp_markers_reread(const struct kp_markers *markers, struct kfdprof_att_pc pc);
