// SPDX-License-Identifier: MIT
#include <math.h>

#include <kfdprof/counter_pass.h>
#include <uapi/kfd_sampling.h>

#include "tests/support/hardware.h"
#include "tests/support/rocm.h"

#define call(rig, request, args) assert_return_code(ioctl((rig)->queue->kfd, request, args), errno)

static struct rig current;

void rig_close(void)
{
	if (current.queue)
		raw_queue_close(current.queue);
	kfdprof_code_close(current.code);
	current = (struct rig){ 0 };
}

void rig_load(struct rig *rig, const char *path, const char *name)
{
	struct kfdprof_error error;

	kfdprof_code_close(rig->code);
	assert_ok(kfdprof_code_open(path, &rig->code, &error), error);
	raw_load_kernels(rig->queue, path);
	for (rig->kernel = kfdprof_code_info(rig->code)->symbols;
	     strcmp(rig->kernel->name, name) != 0;)
		rig->kernel++;
}

static unsigned int clock_of(const struct kfdprof_gpu_info *info)
{
	static const char key[] = "max_engine_clk_fcompute";
	const char *path = text_of("/sys/class/kfd/kfd/topology/nodes/%u/properties", info->node);

	return strtoul(strstr(read_whole_file(path, NULL), key) + sizeof(key), NULL, 10);
}

struct rig *rig_start(struct fakekfd_opts opts)
{
	static bool closes_at_exit;

	rig_close();
	opts.settings = opts.settings ?: "perf_level=profile_standard";
	current.gpu = kfdprof_gpu_at(boot_machine(opts), 0);
	current.info = kfdprof_gpu_info(current.gpu);
	current.wave_size = current.info->wave_size;
	current.clock_mhz = clock_of(current.info);
	current.queue = raw_queue_open(0);
	rig_load(&current, kernels_path(current.info->target_name), "reduce");
	fakekfd_hw_reset();
	fakekfd_kernel_reset();
	assert_int_equal(fakekfd_kernel_set_duration("*", RIG_KERNEL_NS), 0);
	if (!closes_at_exit)
		closes_at_exit = !atexit(rig_close);
	return &current;
}

void rig_launch(const struct rig *rig, struct raw_queue *queue, uint32_t items, uint16_t group_size)
{
	raw_dispatch(queue, .kernel = rig->queue->code_address + rig->kernel->descriptor,
		     .grid = { items }, .workgroup = { group_size });
}

void rig_dispatch(const struct rig *rig, uint32_t items, uint16_t group_size)
{
	rig_launch(rig, rig->queue, items, group_size);
	raw_finish(rig->queue);
}

double rig_count(const struct rig *rig, struct kfdprof_defs *defs, const char *name, uint32_t items)
{
	struct kfdprof_queue *queue = &rig->queue->queue;
	const struct kfdprof_counter_streams *streams;
	const struct kfdprof_reading *reading;
	struct kfdprof_readout *readout;
	struct kfdprof_passes *passes;
	struct kfdprof_error error;
	double total;
	int err = kfdprof_passes_create(rig->gpu, defs, &name, 1, &passes, &error);

	if (err == -EOPNOTSUPP)
		return NAN;
	assert_ok(err, error);
	assert_ok(kfdprof_readout_create(kfdprof_passes_at(passes, 0), queue, &readout, &error),
		  error);
	streams = kfdprof_readout_streams(readout);
	assert_ok(queue->ops->submit(queue, &streams->start, &error), error);
	rig_launch(rig, rig->queue, items, 256);
	assert_ok(queue->ops->submit(queue, &streams->finish, &error), error);
	raw_finish(rig->queue);
	reading = kfdprof_readout_evaluate(readout);
	total = kfdprof_plan_total(kfdprof_plan_output(reading->pass->plan, 0), reading->values);
	kfdprof_readout_destroy(readout);
	kfdprof_passes_destroy(passes);
	return total;
}

void *rig_alloc_at(const struct rig *rig, uint64_t gpu_address, size_t size)
{
	void *host = raw_alloc(rig->queue, size);
	struct kfd_alloc_args alloc = {
		.address = gpu_address,
		.size = size,
		.mmap_offset = (uintptr_t)host,
		.gpu_id = rig->info->gpu_id,
		.flags = KFD_MEMORY_USERPTR | KFD_MEMORY_WRITABLE | KFD_MEMORY_EXECUTABLE,
	};
	struct kfd_map_args map = { .gpu_ids_address = (uintptr_t)&alloc.gpu_id, .gpu_count = 1 };

	call(rig, KFD_IOC_ALLOC_MEMORY, &alloc);
	map.handle = alloc.handle;
	call(rig, KFD_IOC_MAP_MEMORY, &map);
	return host;
}

static void start_sampler(const struct rig *rig, bool stochastic, uint64_t interval)
{
	struct kfd_pcs_info format = { .interval = interval,
				       .method =
					       stochastic ? KFD_PCS_STOCHASTIC : KFD_PCS_HOST_TRAP,
				       .unit = stochastic ? KFD_PCS_CYCLES : KFD_PCS_MICROSECONDS };
	struct kfd_pcs_args args = { .info_address = (uintptr_t)&format,
				     .info_count = 1,
				     .op = KFD_PCS_CREATE,
				     .gpu_id = rig->info->gpu_id };

	call(rig, KFD_IOC_PC_SAMPLE, &args);
	args.op = KFD_PCS_START;
	call(rig, KFD_IOC_PC_SAMPLE, &args);
}

struct trap_buffer **rig_start_sampling(const struct rig *rig, enum kfdprof_sample_method method,
					uint64_t interval, uint32_t capacity, unsigned int count)
{
	bool stochastic = method == KFDPROF_SAMPLE_STOCHASTIC;
	size_t stride = sizeof(struct trap_buffer) + (size_t)2 * 64 * capacity;
	struct trap_buffer **buffers = raw_alloc(rig->queue, count * sizeof(void *));
	char *memory = raw_alloc(rig->queue, count * stride);
	uint64_t *table = raw_alloc(rig->queue, 4 * sizeof(*table));
	struct kfd_trap_handler_args handler = { .memory_address = (uintptr_t)table,
						 .gpu_id = rig->info->gpu_id };

	for (unsigned int i = 0; i < count; i++) {
		buffers[i] = (struct trap_buffer *)(memory + i * stride);
		buffers[i]->capacity = capacity;
		for (unsigned int half = 0; half < 2; half++) {
			buffers[i]->halves[half].watermark = capacity * 4 / 5;
			buffers[i]->halves[half].signal = raw_alloc(rig->queue, 64);
			buffers[i]->halves[half].signal[1] = 1;
		}
	}
	table[stochastic] = (uintptr_t)memory;
	table[2] = count > 1 ? stride : 0;
	call(rig, KFD_IOC_SET_TRAP_HANDLER, &handler);
	start_sampler(rig, stochastic, interval);
	return buffers;
}
