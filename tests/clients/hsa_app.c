// SPDX-License-Identifier: MIT
/* An ordinary HSA program. It runs on any ROCr from 5.2 on. */
#include "tests/clients/hsa_app.h"

#define QUEUE_SIZE 1024
#define ARGUMENT_ROOM 512 /* the hidden arguments follow ours */

static struct gpu *gpus;

static void queue_failed(hsa_status_t status, hsa_queue_t *queue unused_arg, void *data unused_arg)
{
	const char *text = "unknown status";

	hsa_status_string(status, &text);
	warnx("queue error: %s", text);
	_exit(1);
}

static void dispatch(hsa_queue_t *queue, const struct kernel *kernel, void *arguments,
		     hsa_signal_t done)
{
	hsa_kernel_dispatch_packet_t packet = {
		.workgroup_size_x = APP_GROUP_SIZE,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = app.workgroups * APP_GROUP_SIZE,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.private_segment_size = kernel->scratch_bytes,
		.group_segment_size = kernel->lds_bytes,
		.kernel_object = kernel->object,
		.kernarg_address = arguments,
		.completion_signal = done,
	};

	submit(queue, &packet, HSA_PACKET_TYPE_KERNEL_DISPATCH, 1);
}

static void pass_barrier(hsa_queue_t *queue, hsa_packet_type_t type)
{
	hsa_signal_t gate = new_signal(1), passed = new_signal(1);
	hsa_barrier_and_packet_t packet = { .dep_signal[2] = gate, .completion_signal = passed };

	submit(queue, &packet, type, 0);
	usleep(200);
	if (!hsa_signal_load_scacquire(passed))
		errx(1, "a barrier did not wait");
	hsa_signal_store_screlease(gate, 0);
	wait_for_zero(passed);
	check(hsa_signal_destroy(gate));
	check(hsa_signal_destroy(passed));
}

static void print_time(const struct gpu *gpu, hsa_signal_t done)
{
	hsa_amd_profiling_dispatch_time_t time;
	uint64_t hz;

	check(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hz));
	check(hsa_amd_profiling_get_dispatch_time(gpu->agent, done, &time));
	printf("last dispatch: %.0f us\n", (double)(time.end - time.start) * 1e6 / (double)hz);
}

static void run_kernels(const struct gpu *gpu, hsa_queue_t *queue)
{
	uint32_t items = app.workgroups * APP_GROUP_SIZE;
	struct kernel_arguments *arguments = allocate(gpu, gpu->system, ARGUMENT_ROOM);
	float *data = allocate(gpu, gpu->vram, 2 * sizeof(*data) * items);
	hsa_signal_t done = new_signal(app.dispatches > 0);

	memset(arguments, 0, ARGUMENT_ROOM);
	*arguments = (struct kernel_arguments){ data, data + items, 2, items };
	for (unsigned long i = 0; i < app.dispatches; i++)
		dispatch(queue, &gpu->kernels[i % app.kernel_count], arguments,
			 i + 1 == app.dispatches ? done : (hsa_signal_t){ 0 });
	app_maybe_fork();
	if (app.abandons)
		return;
	wait_for_zero(done);
	if (app.times && app.dispatches)
		print_time(gpu, done);
	check(hsa_signal_destroy(done));
	check(hsa_amd_memory_pool_free(data));
	check(hsa_amd_memory_pool_free(arguments));
}

static void work(unsigned int index)
{
	const struct gpu *gpu = &gpus[index];
	hsa_queue_t *queue;

	check(hsa_queue_create(gpu->agent, QUEUE_SIZE, HSA_QUEUE_TYPE_MULTI, queue_failed, NULL,
			       UINT32_MAX, UINT32_MAX, &queue));
	if (app.times)
		check(hsa_amd_profiling_set_profiler_enabled(queue, 1));
	pass_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND);
	pass_barrier(queue, HSA_PACKET_TYPE_BARRIER_OR);
	if (app.copies)
		check_copies(gpu);
	run_kernels(gpu, queue);
	if (!app.abandons)
		check(hsa_queue_destroy(queue));
}

int main(int argc, char **argv)
{
	app_parse(argc, argv, "Run some kernels through HSA.");
	gpus = open_gpus();
	app_run(work);
	if (!app.abandons)
		close_gpus(gpus);
	return 0;
}
