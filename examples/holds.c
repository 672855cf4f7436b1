// SPDX-License-Identifier: MIT
/* Everything that a profiler asks of the driver, taken in turn and then put back. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include <kfdprof/kfdprof.h>

static struct kfdprof_error error;

static const char *ptl_now(const struct kfdprof_gpu *gpu)
{
	return kfdprof_ptl_state(gpu) == KFDPROF_PTL_ON ? "on" : "off";
}

/* A driver or GPU without a feature is ordinary; a profiler carries on without it. */
static int if_available(int err, const char *what)
{
	if (err != -ENOTTY && err != -EOPNOTSUPP && err != -EPERM && err != -EDEADLK)
		return err;
	printf("no %s: %s\n", what, error.message);
	return 0;
}

static int pick_trace_target(struct kfdprof_gpu *gpu)
{
	struct kfdprof_trace_opts opts = { .size = sizeof(opts) };
	struct kfdprof_trace_params params;
	const struct kfdprof_cu_map *map;
	int err = kfdprof_cu_map(gpu, &map, &error);

	if (err)
		return err;
	printf("active CUs of XCC 0, from %s:", kfdprof_cu_source_name(map->source));
	for (uint32_t se = 0; se < map->se_per_xcc; se++) {
		uint32_t active = map->active[kfdprof_cu_array(map, 0, se, 0)];

		printf(" 0x%" PRIx32, active);
		if (active)
			opts.se_mask |= UINT64_C(1) << se;
	}
	putchar('\n');

	err = kfdprof_trace_params_resolve(gpu, &opts, &params, &error);
	if (!err)
		printf("trace target for SE mask 0x%" PRIx64 ": CU %" PRIu32 "\n", params.se_mask,
		       params.target_cu);
	return err;
}

static int reserve_sampling(struct kfdprof_gpu *gpu)
{
	struct kfdprof_sampler *sampler;
	int err = kfdprof_sampler_create(gpu, NULL, &sampler, &error);

	if (err)
		return if_available(err, "PC sampling");
	printf("reserved PC sampling every %" PRIu64 " microseconds, trace id %" PRIu32 "\n",
	       kfdprof_sampler_interval(sampler), kfdprof_sampler_trace_id(sampler));
	kfdprof_sampler_destroy(sampler);
	return 0;
}

static int use_gpu(struct kfdprof_gpu *gpu)
{
	int err, locked, held;

	printf("%s at %s; PTL is %s\n", kfdprof_gpu_info(gpu)->target_name,
	       kfdprof_gpu_info(gpu)->pci, ptl_now(gpu));
	err = kfdprof_lock(gpu, NULL, &error);
	locked = !err;
	if (locked)
		puts("locked the GPU");
	else if (if_available(err, "device lock"))
		return err;

	err = kfdprof_ptl_hold(gpu, &error);
	held = !err;
	if (held)
		printf("holding PTL; it is %s\n", ptl_now(gpu));
	else if (if_available(err, "PTL hold"))
		return err;

	err = pick_trace_target(gpu);
	if (!err)
		err = reserve_sampling(gpu);
	if (!err && held)
		err = kfdprof_ptl_release(gpu, &error);
	if (!err && locked)
		err = kfdprof_unlock(gpu, &error);
	if (!err)
		printf("put everything back; PTL is %s\n", ptl_now(gpu));
	return err;
}

int main(void)
{
	struct kfdprof *machine = NULL;
	int err = kfdprof_open(NULL, &machine, &error);

	if (!err && kfdprof_gpu_count(machine))
		err = use_gpu(kfdprof_gpu_at(machine, 0));
	else if (!err)
		puts("there is no GPU");
	if (err)
		fprintf(stderr, "holds: %s\n", error.message);
	/* After a failure, this releases whatever is still held. */
	kfdprof_close(machine);
	return err != 0;
}
