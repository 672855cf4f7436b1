// SPDX-License-Identifier: MIT
/* Asks the driver which PC sampling a GPU offers, and which is in use. */
#include "libkfdprof/kfd/sample_format.h"

#include "libkfdprof/kfd/process.h"

#define MAX_FORMATS 16

static const struct unit {
	const char *name;
	uint64_t safe_interval; /* queues have died at much shorter ones */
	uint64_t limit;
} units[] = {
	/* The driver advertises 64 bits, but its timer keeps 32. */
	[KFDPROF_SAMPLE_MICROSECONDS] = { "microseconds", 1000, UINT32_MAX },
	[KFDPROF_SAMPLE_CYCLES] = { "cycles", BIT(20), UINT64_MAX },
	[KFDPROF_SAMPLE_INSTRUCTIONS] = { "instructions", BIT(20), UINT64_MAX },
};

const char *kfdprof_sample_unit_name(enum kfdprof_sample_unit unit)
{
	return (size_t)unit < ARRAY_SIZE(units) ? units[unit].name : "unknown";
}

const char *kp_sample_method_name(enum kfdprof_sample_method method)
{
	return method == KFDPROF_SAMPLE_STOCHASTIC ? "stochastic" : "host-trap";
}

/* Sets *@found to the entry for @method, or to zeros. */
static int query(const struct kp_driver *driver, const struct kfdprof_gpu *gpu, uint32_t flags,
		 enum kfdprof_sample_method method, struct kfd_pcs_info *found, uint32_t *version)
{
	struct kfd_pcs_info entries[MAX_FORMATS] = {};
	struct kfd_pcs_args args = {
		.info_address = (uintptr_t)entries,
		.info_count = MAX_FORMATS,
		.op = KFD_PCS_QUERY,
		.gpu_id = gpu->info.gpu_id,
		.flags = flags,
	};
	int answer = kp_driver_call(driver, KFD_IOC_PC_SAMPLE, &args);

	*version = args.version;
	*found = (struct kfd_pcs_info){};
	for (size_t i = 0; !answer && i < MAX_FORMATS && !found->method; i++)
		if (entries[i].method == method && entries[i].unit < ARRAY_SIZE(units))
			*found = entries[i];
	return answer;
}

static int explain_refusal(const struct kp_driver *driver, int answer, struct kfdprof_error *error)
{
	if (answer == -EBUSY)
		return failure(error, answer, "PC sampling is not possible under a GPU debugger");
	if (answer == -EINVAL && kp_driver_implements(driver, KFD_IOC_PC_SAMPLE))
		return failure(
			error, -ENOTTY,
			"the driver refuses PC sampling, as it does when amdgpu.sched_policy turns the hardware scheduler off");
	if (answer == -EINVAL || answer == -ENOTTY)
		return failure(error, -ENOTTY, "this driver (KFD %u.%u) has no PC sampling",
			       driver->version.major, driver->version.minor);
	return failure(error, answer, "cannot ask about PC sampling: %s", strerror(-answer));
}

int kp_sample_format_query(const struct kp_driver *driver, const struct kfdprof_gpu *gpu,
			   enum kfdprof_sample_method method, struct kfdprof_sample_format *format,
			   struct kfdprof_error *error)
{
	uint32_t version, needed = method == KFDPROF_SAMPLE_STOCHASTIC
					   ? gpu->traits->stochastic_since
					   : gpu->traits->host_trap_since;
	struct kfd_pcs_info offered, in_use;
	int answer = query(driver, gpu, KFD_PCS_QUERY_FULL, method, &offered, &version);

	if (answer && answer != -EOPNOTSUPP)
		return explain_refusal(driver, answer, error);
	if (version < needed)
		return failure(
			error, -ENOTTY,
			"the driver's PC sampling is version %u.%u, and %s sampling on %s needs %u.%u",
			version >> 16, version & 0xffff, kp_sample_method_name(method),
			gpu->info.target_name, needed >> 16, needed & 0xffff);
	if (!offered.method)
		return failure(error, -EOPNOTSUPP, "the driver offers no %s sampling on this %s",
			       kp_sample_method_name(method), gpu->info.target_name);
	answer = query(driver, gpu, 0, method, &in_use, &version);
	if (answer)
		return explain_refusal(driver, answer, error);
	*format = (struct kfdprof_sample_format){
		.unit = offered.unit,
		.power_of_two = offered.flags & KFD_PCS_POWER_OF_TWO,
		.interval_min = offered.interval_min,
		.interval_max = MIN(offered.interval_max, units[offered.unit].limit),
		.interval_default =
			MIN(MAX(units[offered.unit].safe_interval, offered.interval_min),
			    offered.interval_max),
		.interval_in_use = in_use.interval,
		.version_major = version >> 16,
		.version_minor = version,
	};
	return 0;
}

int kfdprof_sampler_query(struct kfdprof_gpu *gpu, enum kfdprof_sample_method method,
			  struct kfdprof_sample_format *format, struct kfdprof_error *error)
{
	const struct kp_driver *driver;
	int err;

	if (method != KFDPROF_SAMPLE_HOST_TRAP && method != KFDPROF_SAMPLE_STOCHASTIC)
		return failure(error, -EINVAL, "unknown sampling method %d", method);
	err = kp_process_driver(gpu, &driver, error);
	return err ?: kp_sample_format_query(driver, gpu, method, format, error);
}
