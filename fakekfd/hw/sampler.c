// SPDX-License-Identifier: MIT
/*
 * The sampling timers, and the trap handler's side of ROCr's double buffer. A timer runs only
 * while a kernel does, so the number of samples follows from the kernels and not from the host.
 */
#include <stdatomic.h>

#include <uapi/kfd_sampling.h>

#include "fakekfd/hw/samples.h"
#include "fakekfd/hw/settings.h"

#define ACTIVE_HALF 63

/* The most of a kernel that is made up for in one go while the runtime has a half to empty. */
#define LONGEST_BURST_NS 100000

#define DEFAULT_PATIENCE_MS 10000
#define GOLDEN_TURN 0x9e3779b9 /* of 2^32: its multiples spread the most evenly */

/* In the order of the trap handler's table. */
enum method {
	HOST_TRAP,
	STOCHASTIC,
	METHODS
};

struct buffer {
	uint64_t claimed; /* with the active half in its top bit */
	uint32_t capacity;
	uint32_t reserved;
	struct half {
		uint32_t completed;
		uint32_t watermark;
		uint64_t signal;
	} halves[2];
	uint64_t padding[2];
	struct fk_record records[];
};
_Static_assert(sizeof(struct buffer) == 64, "ROCr's header");

struct timer {
	uint64_t left; /* cycles to the next tick */
	uint64_t last_tick_ns;
	uint32_t phase; /* how far into its interval a tick falls, of 2^32 */
};

struct fk_sampler {
	const struct fk_hw *hw;
	struct timer timers[METHODS];
	uint32_t changes;
	uint64_t seed;
};

/* One method's work on one dispatch. */
struct run {
	struct fk_sampler *sampler;
	struct fk_tick tick;
	struct buffer *buffers[FK_MAX_XCCS];
	unsigned int buffer_count;
	unsigned int busy_cus;
	bool draining; /* the runtime has been told to empty a half */
};

static _Atomic uint32_t changes[FK_MAX_GPUS];

struct fk_sampler *fk_sampler_create(const struct fk_hw *hw)
{
	struct fk_sampler *sampler = fk_hw_allocate(1, sizeof(*sampler));

	sampler->hw = hw;
	return sampler;
}

void fk_sampler_restart(const struct fk_gpu *gpu)
{
	changes[gpu->index]++;
}

static struct buffer *map_buffer(const struct fk_gpu *gpu, uint64_t address)
{
	const struct buffer *header = fk_gpu_memory(gpu, address, sizeof(*header));

	if (!header || address % 8 || !header->capacity)
		return NULL;
	return fk_gpu_memory(gpu, address,
			     sizeof(*header) + sizeof(struct fk_record) * 2 * header->capacity);
}

/*
 * Newer runtimes give each XCC a buffer, and put their distance in the table's third word. Nothing
 * says whether the table has that word, so it counts only if it leads to matching headers.
 */
static void find_other_buffers(struct run *run, uint64_t table, uint64_t first)
{
	const struct fk_gpu *gpu = run->sampler->hw->gpu;
	const uint64_t *stride = fk_gpu_memory(gpu, table + 16, sizeof(*stride));
	uint32_t capacity = run->buffers[0]->capacity;

	if (!stride || *stride <= sizeof(struct fk_record) * 2 * capacity ||
	    *stride > fk_gpu_memory_extent(gpu, first) / gpu->xcc_count)
		return;
	for (unsigned int xcc = 1; xcc < gpu->xcc_count; xcc++) {
		run->buffers[xcc] = map_buffer(gpu, first + xcc * *stride);
		if (!run->buffers[xcc] || run->buffers[xcc]->capacity != capacity)
			return;
	}
	run->buffer_count = gpu->xcc_count;
}

static bool find_buffers(struct run *run, enum method method)
{
	const struct fk_gpu *gpu = run->sampler->hw->gpu;
	uint64_t table = fk_gpu_trap_memory(gpu);
	const uint64_t *address = fk_gpu_memory(gpu, table + 8 * method, sizeof(*address));

	if (!table || table % 8 || !address || !*address)
		return false;
	run->buffers[0] = map_buffer(gpu, *address);
	if (!run->buffers[0])
		return false;
	run->buffer_count = 1;
	find_other_buffers(run, table, *address);
	return true;
}

/* Stores or loses the samples of @count CUs from @first. Returns how many it dealt with. */
static unsigned int trap(struct run *run, struct buffer *buffer, unsigned int first,
			 unsigned int count)
{
	uint64_t claimed = __atomic_load_n(&buffer->claimed, __ATOMIC_RELAXED);
	uint64_t slot = claimed & low_bits(ACTIVE_HALF), active = claimed >> ACTIVE_HALF;
	unsigned int stored = slot < buffer->capacity ? MIN(count, buffer->capacity - slot) : 0;
	struct half *half = &buffer->halves[active];
	unsigned int invalid = 0;
	uint32_t before;

	if (fk_settings.lossless)
		count = stored;
	if (stored)
		invalid = fk_write_records(&buffer->records[active * buffer->capacity + slot],
					   &run->tick, first, stored, &run->sampler->seed);
	fk_tally_add(&fk_tally.samples_produced, count);
	fk_tally_add(&fk_tally.samples_lost, count - stored);
	fk_tally_add(&fk_tally.samples_invalid, invalid);

	/* Halves are swapped by PM4, which runs on this thread, so the slots are still ours. */
	__atomic_fetch_add(&buffer->claimed, count, __ATOMIC_RELAXED);
	before = __atomic_fetch_add(&half->completed, stored, __ATOMIC_RELEASE);
	if (before <= half->watermark && before + stored > half->watermark)
		fk_gpu_signal_store(run->sampler->hw->gpu, half->signal, 0);
	run->draining |= before + stored > half->watermark;
	return count;
}

/* False if some of the tick's samples have to wait for room. */
static bool finish_tick(struct run *run, struct fk_sampled *sampled)
{
	run->tick.cycle = sampled->tick;
	while (sampled->owed) {
		unsigned int cu = run->busy_cus - sampled->owed;
		unsigned int xcc = run->tick.dispatch->cus[cu].xcc;
		unsigned int done = run->buffer_count == 1
					    ? trap(run, run->buffers[0], cu, sampled->owed)
					    : trap(run, run->buffers[xcc], cu, 1);

		if (!done)
			return false;
		sampled->owed -= done;
	}
	return true;
}

static bool is_draining(const struct run *run)
{
	for (unsigned int i = 0; i < run->buffer_count; i++) {
		const struct buffer *buffer = run->buffers[i];
		const struct half *half = &buffer->halves[buffer->claimed >> ACTIVE_HALF];

		if (half->completed > half->watermark)
			return true;
	}
	return false;
}

/*
 * Kernel times here are exact, so strictly regular ticks could find the same kernel of a loop every
 * time. On hardware the gaps between kernels prevent that; here the phase moves on between them.
 */
static void schedule_tick(struct timer *timer, uint64_t interval, uint64_t rest_of_kernel)
{
	timer->left = interval;
	if (interval < rest_of_kernel)
		return;
	timer->left -= fk_below(timer->phase, interval);
	timer->phase += GOLDEN_TURN;
	timer->left += fk_below(timer->phase, interval);
}

/* A runtime that flushes only once the kernel has ended would never see it end. */
static void limit_wait_for_room(uint64_t waited_ns)
{
	uint32_t patience_ms = fk_settings.patience_ms ?: DEFAULT_PATIENCE_MS;

	if (waited_ns > patience_ms * NS_PER_MS && atomic_exchange(&fk_settings.lossless, false))
		fk_warn("the sample buffer has been full for %u ms: giving up on lossless",
			patience_ms);
}

/*
 * This thread runs late when the host is busy. Making up for that at once would lose samples that
 * hardware would not, so past the watermark ticks come no faster than in real time.
 */
static bool run_timer(struct run *run, struct timer *timer, struct fk_sampled *sampled,
		      uint64_t interval, uint64_t cycle, uint64_t now_ns)
{
	const struct fk_gpu *gpu = run->sampler->hw->gpu;
	uint64_t since = fk_cycles(gpu, now_ns - MIN(now_ns, timer->last_tick_ns));
	uint64_t allowed = MIN(since, MAX(interval, fk_cycles(gpu, LONGEST_BURST_NS))) / interval;

	run->draining = is_draining(run);
	while (finish_tick(run, sampled)) {
		if (cycle - sampled->cycle <= timer->left) {
			timer->left -= cycle - sampled->cycle;
			sampled->cycle = cycle;
			return true;
		}
		if (run->draining && !allowed)
			return false;
		allowed -= allowed != 0;
		sampled->cycle += timer->left;
		sampled->tick = sampled->cycle;
		sampled->owed = run->busy_cus;
		sampled->tick_ns = timer->last_tick_ns = now_ns;
		schedule_tick(timer, interval, run->tick.cycles - sampled->cycle);
	}
	limit_wait_for_room(now_ns - MIN(now_ns, sampled->tick_ns));
	return false;
}

/* In cycles; 0 if the method is not running. The driver's timer has 32 bits. */
static uint64_t interval_of(const struct fk_gpu *gpu, enum method method)
{
	uint64_t microseconds;

	if (method == STOCHASTIC)
		return fk_sampling_interval(gpu, KFD_PCS_STOCHASTIC);
	microseconds = fk_sampling_interval(gpu, KFD_PCS_HOST_TRAP);
	return microseconds ? MAX((uint32_t)microseconds, 1) * (uint64_t)gpu->chip.clock_mhz : 0;
}

static bool advance_method(struct fk_sampler *sampler, enum method method,
			   struct fk_dispatch *dispatch, uint64_t cycle, uint64_t now_ns)
{
	struct fk_progress *progress = fk_progress_of(dispatch);
	struct fk_sampled *sampled = &progress->sampled[method];
	struct timer *timer = &sampler->timers[method];
	uint64_t interval = interval_of(dispatch->gpu, method);
	struct run run;

	cycle = MAX(cycle, sampled->cycle);
	if (interval)
		run = (struct run){ .sampler = sampler };
	if (!interval || !find_buffers(&run, method)) {
		*sampled = (struct fk_sampled){ .cycle = cycle };
		return true;
	}
	if (!progress->hot_spots && cycle - sampled->cycle > timer->left)
		progress->hot_spots = fk_hot_spots_create(dispatch);
	run.busy_cus = MIN(dispatch->cu_count, dispatch->group_count);
	run.tick = (struct fk_tick){ .dispatch = dispatch,
				     .spots = progress->hot_spots,
				     .generation = sampler->hw->generation,
				     .stochastic = method == STOCHASTIC,
				     .cycles = progress->cycles };
	return run_timer(&run, timer, sampled, interval, cycle, now_ns);
}

bool fk_sampler_advance(struct fk_sampler *sampler, struct fk_dispatch *dispatch, uint64_t cycle,
			uint64_t now_ns)
{
	uint32_t latest = changes[dispatch->gpu->index];
	bool caught_up = true;

	/* The fake itself does the runtimes' copies, which would only use up the first tick. */
	if (dispatch->kernel->built_in)
		return true;
	if (sampler->changes != latest) {
		sampler->changes = latest;
		memset(sampler->timers, 0, sizeof(sampler->timers));
	}
	for (enum method method = 0; method < METHODS; method++)
		caught_up &= advance_method(sampler, method, dispatch, cycle, now_ns);
	return caught_up;
}
