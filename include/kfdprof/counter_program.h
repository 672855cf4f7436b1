/* SPDX-License-Identifier: MIT */
/*
 * A program counts a set of hardware events on one GPU: it builds the PM4 and knows where each
 * reading lands. It never changes, so any number of threads may use it. Callers who have counter
 * names, not events, start from counter_pass.h.
 */
#ifndef KFDPROF_COUNTER_PROGRAM_H
#define KFDPROF_COUNTER_PROGRAM_H

#include <kfdprof/counter_defs.h>
#include <kfdprof/counter_id.h>
#include <kfdprof/gpu.h>
#include <kfdprof/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_program;

/** Owned by the program; grows at the end. */
struct kfdprof_program_info {
	size_t command_size; /* bytes of KFDPROF_MEMORY_COMMANDS that the streams need */
	size_t result_size;  /* bytes of KFDPROF_MEMORY_RESULTS */
	size_t slot_count;   /* 64-bit slots at the start of the results */
	size_t raw_count;    /* those of them that belong to units which exist */
};

/** What one slot of the results holds. */
struct kfdprof_slot {
	uint32_t event; /* index into the program's events */
	uint32_t dims;	/* as in struct kfdprof_shape */
	struct kfdprof_coords coords;
	uint32_t bits;
	bool exists; /* if not, the slot is read, as AMD's tools do, but means nothing */
};

/** Submit start, the work, then finish; or start, any number of sample, then stop. */
struct kfdprof_counter_streams {
	struct kfdprof_stream start;  /* selects the events, zeroes the counters and starts them */
	struct kfdprof_stream read;   /* copies the running counters to the results */
	struct kfdprof_stream stop;   /* stops the counters */
	struct kfdprof_stream sample; /* read, then copy the select registers for checking */
	struct kfdprof_stream finish; /* sample, then stop */
};

/**
 * kfdprof_program_create() - lay out @events, which take their blocks' counters in order
 * @gpu: not used after the call
 * @out: release with kfdprof_program_destroy()
 *
 * Return: 0; -EOPNOTSUPP if the GPU or a block is not known; -E2BIG if a block has too few
 * counters; -EINVAL for an event that its block cannot select or accumulate; -ENODATA if it
 * matters which CUs are harvested, and that cannot be found out.
 */
int kfdprof_program_create(struct kfdprof_gpu *gpu, const struct kfdprof_event *events,
			   size_t count, struct kfdprof_program **out, struct kfdprof_error *error);

/** kfdprof_program_destroy() - NULL is harmless */
void kfdprof_program_destroy(struct kfdprof_program *program);

const struct kfdprof_program_info *kfdprof_program_info(const struct kfdprof_program *program);

/** kfdprof_program_slot() - Return: 0, or -ENOENT past the last slot. */
int kfdprof_program_slot(const struct kfdprof_program *program, size_t index,
			 struct kfdprof_slot *slot);

/**
 * kfdprof_program_build() - write the streams into @commands, and prepare @results
 *
 * The streams can be run any number of times. Return: 0; -EINVAL if a buffer is too small.
 */
int kfdprof_program_build(const struct kfdprof_program *program,
			  const struct kfdprof_buffer *commands,
			  const struct kfdprof_buffer *results,
			  struct kfdprof_counter_streams *streams, struct kfdprof_error *error);

/**
 * kfdprof_program_gather() - the readings of the units that exist, once a read has run
 * @raw: raw_count elements: event after event, and each event's in the order of its slots
 *
 * Return: a mask of enum kfdprof_caveat, with KFDPROF_CAVEAT_SELECTS_CHANGED if the last sample
 * or finish stream found other events selected.
 */
uint32_t kfdprof_program_gather(const struct kfdprof_program *program, const void *results,
				uint64_t *raw);

/**
 * kfdprof_queue_counting_stream() - switch wave counting on or off in the queue that runs it
 * @commands: at least 256 bytes
 *
 * It touches no device-wide register, so it needs no claim.
 *
 * Return: 0; -EOPNOTSUPP if the GPU is not known; -EINVAL if @commands is too small.
 */
int kfdprof_queue_counting_stream(const struct kfdprof_gpu *gpu, bool on,
				  const struct kfdprof_buffer *commands,
				  struct kfdprof_stream *stream, struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
