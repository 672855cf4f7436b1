// SPDX-License-Identifier: MIT
#include "tests/fakekfd/gpu/gpu.h"

static struct raw_queue *current;

int close_fresh_queue(void **state unused_arg)
{
	if (current)
		raw_queue_close(current);
	current = NULL;
	return 0;
}

struct raw_queue *fresh_queue_of(const char *machine, const char *driver, enum kfd_queue_type type)
{
	close_fresh_queue(NULL);
	fakekfd_kernel_reset();
	boot(.machine = machine, .driver = driver);
	current = raw_queue_prepare(0, type);
	assert_int_equal(raw_queue_create(current), 0);
	return current;
}

struct raw_queue *fresh_queue(const char *machine)
{
	return fresh_queue_of(machine, NULL, KFD_QUEUE_AQL);
}

int kfd_call(const struct raw_queue *queue, unsigned long request, void *args)
{
	return ioctl(queue->kfd, request, args) ? errno : 0;
}

void assert_queue_error(struct raw_queue *queue, const char *cause)
{
	struct kfdprof_error error;

	assert_int_equal(raw_wait(queue, 60000, &error), -EIO);
	assert_contains(error.message, cause);
}

void assert_blocked(struct raw_queue *queue)
{
	assert_int_equal(raw_wait(queue, 5, NULL), -ETIMEDOUT);
}

static void remember(const struct fakekfd_dispatch *dispatch, void *context)
{
	static struct fakekfd_cu_load cus[1024];
	struct fakekfd_dispatch *seen = context;

	*seen = *dispatch;
	seen->cus = memcpy(cus, dispatch->cus, dispatch->cu_count * sizeof(*cus));
	seen->kernel = seen->arguments = NULL;
}

const struct fakekfd_dispatch *observe_dispatch(struct raw_queue *queue,
						struct raw_dispatch dispatch)
{
	static struct fakekfd_dispatch seen;

	seen = (struct fakekfd_dispatch){ 0 };
	fakekfd_kernel_reset();
	assert_int_equal(fakekfd_kernel_set_body("saxpy", remember, &seen), 0);
	dispatch.kernel = raw_kernel(queue, "saxpy");
	raw_send_dispatch(queue, &dispatch);
	raw_finish(queue);
	assert_int_equal(seen.gpu_id, queue->gpu_id);
	return &seen;
}
