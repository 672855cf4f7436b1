// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "libkfdprof/kfd/firmware.h"
#include "libkfdprof/kfd/process.h"
#include "libkfdprof/kfd/sample_format.h"

struct kfdprof_sampler {
	const struct kfdprof_gpu *gpu;
	const struct kp_driver *driver;
	struct kfd_pcs_info config;
	uint32_t trace_id;
	pid_t owner;
};

static int send_op(struct kfdprof_sampler *sampler, enum kfd_pcs_op op)
{
	struct kfd_pcs_args args = {
		.info_address = (uintptr_t)&sampler->config,
		.info_count = 1,
		.op = op,
		.gpu_id = sampler->gpu->info.gpu_id,
		.trace_id = sampler->trace_id,
	};
	int answer = kp_driver_call(sampler->driver, KFD_IOC_PC_SAMPLE, &args);

	if (!answer)
		sampler->trace_id = args.trace_id;
	return answer;
}

static int check_interval(const struct kfdprof_sample_format *format, uint64_t interval,
			  struct kfdprof_error *error)
{
	if (interval < format->interval_min || interval > format->interval_max ||
	    (format->power_of_two && !powerof2(interval)))
		return failure(error, -EINVAL,
			       "the sampling interval is %" PRIu64 ", but must be %sfrom %" PRIu64
			       " to %" PRIu64 " %s",
			       interval, format->power_of_two ? "a power of two " : "",
			       format->interval_min, format->interval_max,
			       kfdprof_sample_unit_name(format->unit));
	return 0;
}

static int reserve(struct kfdprof_sampler *sampler, bool any_interval, struct kfdprof_error *error)
{
	const struct kfd_pcs_info asked = sampler->config;
	const struct kfd_pcs_info *config = &sampler->config;
	int answer = send_op(sampler, KFD_PCS_CREATE);

	/*
	 * Sharing needs every byte to match, even of fields that mean nothing here. The kernel has
	 * replaced ours with the ones in use, so those can be sent back.
	 */
	if (answer == -EEXIST &&
	    (any_interval || (config->interval == asked.interval && config->unit == asked.unit)))
		answer = send_op(sampler, KFD_PCS_CREATE);
	if (answer == -EEXIST)
		return failure(error, answer,
			       "node %u is already sampled every %" PRIu64
			       " %s; use that interval to share the sampler",
			       sampler->gpu->info.node, config->interval,
			       kfdprof_sample_unit_name(config->unit));
	if (answer)
		return failure(error, answer, "cannot reserve %s sampling on node %u: %s",
			       kp_sample_method_name(asked.method), sampler->gpu->info.node,
			       strerror(-answer));
	return 0;
}

int kfdprof_sampler_create(struct kfdprof_gpu *gpu, const struct kfdprof_sampler_opts *user_opts,
			   struct kfdprof_sampler **out, struct kfdprof_error *error)
{
	struct kfdprof_sampler_opts opts;
	struct kfdprof_sample_format format;
	struct kfdprof_sampler *sampler;
	int err = read_opts(&opts, user_opts, error);

	if (err)
		return err;
	opts.method = opts.method ?: KFDPROF_SAMPLE_HOST_TRAP;
	err = kfdprof_sampler_query(gpu, opts.method, &format, error);
	if (!err && !opts.force_firmware)
		err = kp_firmware_check_sampling(gpu, opts.method, error);
	if (!err && opts.interval)
		err = check_interval(&format, opts.interval, error);
	if (err)
		return err;
	sampler = malloc(sizeof(*sampler));
	if (!sampler)
		return no_memory(error);
	*sampler = (struct kfdprof_sampler){
		.gpu = gpu,
		.config.interval = opts.interval ?: format.interval_in_use ?: format.interval_default,
		.config.method = opts.method,
		.config.unit = format.unit,
		.owner = getpid(),
	};
	err = kp_process_driver(gpu, &sampler->driver, error)
		      ?: reserve(sampler, !opts.interval, error);
	if (err) {
		free(sampler);
		return err;
	}
	*out = sampler;
	return 0;
}

uint32_t kfdprof_sampler_trace_id(const struct kfdprof_sampler *sampler)
{
	return sampler->trace_id;
}

uint64_t kfdprof_sampler_interval(const struct kfdprof_sampler *sampler)
{
	return sampler->config.interval;
}

static int start_or_stop(struct kfdprof_sampler *sampler, enum kfd_pcs_op op,
			 struct kfdprof_error *error)
{
	const char *verb = op == KFD_PCS_START ? "start" : "stop";
	int answer;

	if (sampler->owner != getpid())
		return failure(error, -ECHILD, "the sampler belongs to the parent process");
	answer = send_op(sampler, op);
	if (answer == -EALREADY)
		return failure(error, answer, "the sampler is %s",
			       op == KFD_PCS_START ? "running already" : "not running");
	if (answer == -ESRCH)
		return failure(
			error, answer,
			"sampling can start only after a runtime has bound the process to node %u",
			sampler->gpu->info.node);
	if (answer)
		return failure(error, answer, "cannot %s sampling on node %u: %s", verb,
			       sampler->gpu->info.node, strerror(-answer));
	return 0;
}

int kfdprof_sampler_start(struct kfdprof_sampler *sampler, struct kfdprof_error *error)
{
	return start_or_stop(sampler, KFD_PCS_START, error);
}

int kfdprof_sampler_stop(struct kfdprof_sampler *sampler, struct kfdprof_error *error)
{
	return start_or_stop(sampler, KFD_PCS_STOP, error);
}

void kfdprof_sampler_destroy(struct kfdprof_sampler *sampler)
{
	/* Only the kernel knows whether it runs, since a runtime may have started it. */
	if (sampler && sampler->owner == getpid() && send_op(sampler, KFD_PCS_DESTROY) == -EBUSY) {
		send_op(sampler, KFD_PCS_STOP);
		send_op(sampler, KFD_PCS_DESTROY);
	}
	free(sampler);
}
