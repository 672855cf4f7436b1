// SPDX-License-Identifier: MIT
/* Trap handlers that write nothing, or never finish. The tests reach into ROCr's buffer for that.
 */
#include <dlfcn.h>
#include <sys/ioctl.h>

#include <kfdprof/hsa_sample.h>
#include <uapi/kfd_queues.h>

#include "tests/hsa_glue/live/live.h"
#include "tests/support/hardware.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

static struct kfd_trap_handler_args trap_handler; /* the latest to be set */
static atomic_int failure_code;

int ioctl(int fd, unsigned long request, ...)
{
	int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	va_list args;
	void *argument;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	if (request == KFD_IOC_SET_TRAP_HANDLER &&
	    ((__typeof__(&trap_handler))argument)->memory_address)
		memcpy(&trap_handler, argument, sizeof(trap_handler));
	return next(fd, request, argument);
}

static void *gpu_memory(uint64_t address, size_t size)
{
	void *memory = fakekfd_gpu_memory(trap_handler.gpu_id, address, size);

	assert_non_null(memory);
	return memory;
}

static uint64_t *buffer_address(void)
{
	return gpu_memory(trap_handler.memory_address, sizeof(uint64_t));
}

static void note_failure(void *user unused_arg, const struct kfdprof_hsa_agent *agent unused_arg,
			 const struct kfdprof_error *why)
{
	failure_code = why->code;
}

static struct kfdprof_hsa_context *new_sampler(uint32_t flush_timeout_ms)
{
	const struct kfdprof_hsa_sample_opts opts = { sizeof(opts), .interval = 100,
						      .failed = note_failure,
						      .flush_timeout_ms = flush_timeout_ms };
	struct kfdprof_hsa_context *context;

	failure_code = 0;
	assert_ok(kfdprof_hsa_sample_create(hsa, NULL, &opts, &context, &error), error);
	return context;
}

/* Returns what is reported when a kernel of @ns gets no sample. */
static int run_unsampled(uint64_t ns)
{
	struct kfdprof_hsa_context *context = started(new_sampler(PATIENT_MS));
	hsa_queue_t *queue = new_queue(0);

	*buffer_address() = 0;
	assert_int_equal(fakekfd_kernel_set_duration("*", ns), 0);
	launch(queue, 0, SAXPY, NO_SIGNAL);
	drain(queue);
	check(hsa_queue_destroy(queue));
	flush(context);
	kfdprof_hsa_context_destroy(context);
	return failure_code;
}

TEST(long_kernels_without_a_sample_are_an_error)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_int_equal(run_unsampled(NS_PER_MS), 0);
	assert_int_equal(run_unsampled(20 * NS_PER_MS), -ENODATA);
}

/* A wave claims a slot and does not fill it. Returns the count that ROCr then waits on. */
static uint32_t *hang_handler(void)
{
	struct trap_buffer *buffer = gpu_memory(*buffer_address(), sizeof(*buffer));
	uint64_t claimed = __atomic_fetch_add(&buffer->claimed, 1, __ATOMIC_RELAXED);

	return &buffer->halves[claimed >> 63].completed;
}

TEST(a_gpu_that_hangs_does_not_hold_up_the_program)
{
	struct kfdprof_hsa_context *context;
	uint32_t *completed;

	need_rocr(ROCR_OF_ROCM_6_3);
	context = started(new_sampler(500));
	completed = hang_handler();
	assert_int_equal(kfdprof_hsa_context_flush(context, 0, &error) ?: failure_code, -ETIMEDOUT);
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(failure_code, -ETIMEDOUT);
	assert_int_equal(fake_state(0).host_trap.handles, 0);

	context = new_sampler(PATIENT_MS);
	assert_int_equal(kfdprof_hsa_context_start(context, &error), -ETIMEDOUT);
	assert_contains(error.message, "may have hung");
	__atomic_store_n(completed, 1, __ATOMIC_RELEASE);
	while (kfdprof_hsa_context_start(context, &error) == -ETIMEDOUT)
		usleep(1000);
	assert_int_equal(fake_state(0).host_trap.started, 1);
	kfdprof_hsa_context_destroy(context);
}

int main(void)
{
	const struct fakekfd_opts machine = { sizeof(machine), .machine = "mi210" };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(long_kernels_without_a_sample_are_an_error),
		cmocka_unit_test(a_gpu_that_hangs_does_not_hold_up_the_program),
	};

	assert_ok(fakekfd_reset(&machine, &error), error);
	return cmocka_run_group_tests(tests, live_set_up, live_tear_down);
}
