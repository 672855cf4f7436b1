// SPDX-License-Identifier: MIT
/* From events to start, read and stop streams on an MI300X. Neither side allocates GPU memory. */
#include <err.h>
#include <math.h>

#include "tests/support/aqlprofile.h"
#include "tests/support/bench.h"
#include "tests/support/machine.h"
#include "tests/support/pm4_effects.h"

#define WORK "start, read and stop for 4 SQ, 2 TCC, 2 TCP and 1 TA events on gfx942"
#define ROUNDS 10000

static const struct kfdprof_event events[] = {
	{ "SQ", 4, 0 },	  { "SQ", 3, 0 },   { "SQ", 26, 0 },  { "SQ", 60, 0 }, { "TCC", 17, 0 },
	{ "TCC", 19, 0 }, { "TCP", 60, 0 }, { "TCP", 65, 0 }, { "TA", 13, 0 },
};

static _Alignas(4096) char commands[128 << 10], results[16 << 10];
static struct kfdprof_gpu *gpu;

static void build_ours(void *streams)
{
	const struct kfdprof_buffer to = { commands, (uintptr_t)commands, sizeof(commands) };
	const struct kfdprof_buffer out = { results, (uintptr_t)results, sizeof(results) };
	struct kfdprof_program *program;
	struct kfdprof_error error;

	if (kfdprof_program_create(gpu, events, ARRAY_SIZE(events), &program, &error) ||
	    kfdprof_program_build(program, &to, &out, streams, &error))
		errx(1, "%s", error.message);
	kfdprof_program_destroy(program);
}

static void *existing_memory(void *context unused_arg, size_t size)
{
	static _Alignas(4096) char amd_commands[sizeof(commands)];

	return size <= sizeof(results) ? results : amd_commands;
}

static void copy_commands(void *size)
{
	static char copy[sizeof(commands)];

	bench_keep(memcpy(copy, commands, *(size_t *)size));
}

/* Each call is timed alone, so that aqlprofile's deletion is left out. Ours is not. */
static void compare_with_aqlprofile(const struct built_program *sample)
{
	static struct amd_profile amd = { .allocate = existing_memory };
	double ours_ns = INFINITY, amd_ns = INFINITY;
	struct kfdprof_counter_streams streams;
	struct kfdprof_stream read;

	amd_profile_init(&amd, gpu, events, sample);
	for (int i = 0; i < ROUNDS; i++) {
		uint64_t start = monotonic_ns(), middle;

		build_ours(&streams);
		middle = monotonic_ns();
		amd_profile_build(&amd);
		amd_ns = fmin(amd_ns, (double)(monotonic_ns() - middle));
		ours_ns = fmin(ours_ns, (double)(middle - start));
		amd_profile_delete(&amd);
	}
	read = amd_stream(amd.packets.read);
	assert_same_effects(&streams.read, &read);
	bench_report("pm4_build", 0.25, WORK, ours_ns, amd_ns);
}

int main(void)
{
	struct kfdprof_counter_streams streams;
	struct built_program sample;
	size_t size;

	gpu = boot_gpu(.machine = "mi300x");
	sample = build_program(gpu, events, ARRAY_SIZE(events), NULL, 0);
	size = sample.info->command_size;
	if (have_aqlprofile())
		compare_with_aqlprofile(&sample);
	else
		bench_leave_out("pm4_build", "no aqlprofile; set ROCM=FOLDER");
	bench_compare("pm4_build_memcpy", 0, WORK "; against memcpy of the streams",
		      (struct bench_side){ build_ours, &streams },
		      (struct bench_side){ copy_commands, &size });
	free_program(&sample);
	return 0;
}
