// SPDX-License-Identifier: MIT
/* What ROCr makes of the fake. Each case has a process to itself, since errors are fatal to it. */
#include <kfdprof/fakekfd_gpu.h>

#include "tests/clients/hsa_app.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

static struct gpu *gpu;
static hsa_queue_t *queue;

static void exit_with_status(hsa_status_t status, hsa_queue_t *failed unused_arg,
			     void *data unused_arg)
{
	_exit((uint8_t)status);
}

static hsa_kernel_dispatch_packet_t start_rocr(void)
{
	static char kernel[] = "saxpy";

	app.kernels[0] = kernel;
	app.kernel_count = 1;
	app.code_folder = build_path("tests/kernels");
	gpu = open_gpus();
	check(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_SINGLE, exit_with_status, NULL, 0, 0,
			       &queue));
	return (hsa_kernel_dispatch_packet_t){
		.workgroup_size_x = 256,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = 1 << 16,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.kernel_object = gpu->kernels[0].object,
		.completion_signal = new_signal(1),
	};
}

static int send_changed(void *change)
{
	hsa_kernel_dispatch_packet_t packet = start_rocr();
	hsa_packet_type_t type = HSA_PACKET_TYPE_KERNEL_DISPATCH;

	if (!strcmp(change, "type"))
		type = 9;
	if (!strcmp(change, "lds"))
		packet.group_segment_size = 1 << 20;
	if (!strcmp(change, "address"))
		packet.kernarg_address = (void *)0x123456789000;
	submit(queue, &packet, type, 1);
	wait_for_zero(packet.completion_signal);
	return 0;
}

TEST(queue_errors_reach_the_callback)
{
	boot(.machine = "mi210");
	assert_int_equal(exit_status_of(send_changed, "nothing"), 0);
	assert_int_equal(exit_status_of(send_changed, "type"),
			 (uint8_t)HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
	assert_int_equal(exit_status_of(send_changed, "lds"),
			 (uint8_t)HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

static hsa_status_t exit_on_fault(const hsa_amd_event_t *event, void *data unused_arg)
{
	_exit(event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT ||
			      event->memory_fault.virtual_address != 0x123456789000
		      ? 1
		      : 42);
}

static int fault(void *context unused_arg)
{
	check(hsa_init());
	check(hsa_amd_register_system_event_handler(exit_on_fault, NULL));
	return send_changed("address");
}

TEST(a_bad_address_is_a_memory_fault)
{
	boot(.machine = "mi210");
	assert_int_equal(exit_status_of(fault, NULL), 42);
}

static void count_cus(const struct fakekfd_dispatch *dispatch, void *count)
{
	*(size_t *)count = dispatch->cu_count;
}

static int cus_under_mask(void *context unused_arg)
{
	hsa_kernel_dispatch_packet_t packet = start_rocr();
	static size_t count;

	fakekfd_kernel_set_body("saxpy", count_cus, &count);
	check(hsa_amd_queue_cu_set_mask(queue, 64, (uint32_t[]){ 0xff0, 0x7 }));
	submit(queue, &packet, HSA_PACKET_TYPE_KERNEL_DISPATCH, 1);
	wait_for_zero(packet.completion_signal);
	return (int)count;
}

TEST(rocrs_cu_mask_reaches_a_body)
{
	boot(.machine = "mi210");
	assert_int_equal(exit_status_of(cus_under_mask, NULL), 11);
}

static int copy_twice(void *context unused_arg)
{
	for (int i = 0; i < 2; i++) {
		start_rocr();
		check_copies(gpu);
		check(hsa_queue_destroy(queue));
		close_gpus(gpu);
	}
	return 0;
}

TEST(rocr_starts_again_after_shutting_down)
{
	boot(.machine = "mi210");
	assert_int_equal(exit_status_of(copy_twice, NULL), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(queue_errors_reach_the_callback),
		cmocka_unit_test(a_bad_address_is_a_memory_fault),
		cmocka_unit_test(rocrs_cu_mask_reaches_a_body),
		cmocka_unit_test(rocr_starts_again_after_shutting_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
