// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/ioctl.h>

#include <kfdprof/sampler.h>

#include "tests/support/machine.h"

static struct kfdprof_error error;

static int create(struct kfdprof_gpu *gpu, enum kfdprof_sample_method method, uint64_t interval,
		  struct kfdprof_sampler **sampler)
{
	const struct kfdprof_sampler_opts opts = { sizeof(opts), interval, method, false };

	return kfdprof_sampler_create(gpu, &opts, sampler, &error);
}

/* ACQUIRE_VM, as a runtime sends it. Returns the render descriptor. */
static int bind_to_first_gpu(void)
{
	auto_close int kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	int render =
		open(text_of("/dev/dri/renderD%u", fake_state(0).render_minor), O_RDWR | O_CLOEXEC);
	uint32_t args[] = { render, fake_state(0).gpu_id };

	assert_int_equal(ioctl(kfd, 0x40084b15, args), 0);
	return render;
}

TEST(the_driver_and_the_gpu_are_told_apart)
{
	static const struct {
		const char *machine, *driver, *settings;
		int host_trap, stochastic;
	} cases[] = {
		{ "mi300x", "dkms-1.18", NULL, 0, 0 },
		{ "mi355x", "dkms-1.22", NULL, 0, 0 },
		{ "mi450", "dkms-1.23", NULL, 0, 0 },
		{ "mi210", "dkms-1.22", NULL, 0, -EOPNOTSUPP },
		{ "rx9070xt", "dkms-1.22", NULL, 0, -EOPNOTSUPP },
		{ "rx7900xtx", "dkms-1.22", NULL, -EOPNOTSUPP, -EOPNOTSUPP },
		{ "mi300x", "mainline-6.12", NULL, -ENOTTY, -ENOTTY },
		{ "mi300x", "mainline-7.3", NULL, -ENOTTY, -ENOTTY },
		{ "mi300x", "dkms-1.22", "hardware_scheduler=no", -ENOTTY, -ENOTTY },
		{ "mi300x", "dkms-1.22", "debugger=yes", -EBUSY, -EBUSY },
		{ "mi300x", "dkms-1.22", "sos_firmware=0x360258", -ENOPKG, 0 },
		{ "mi300x", "dkms-1.22", "mec_firmware=25", 0, -ENOPKG },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_gpu *gpu =
			boot_gpu(.machine = cases[i].machine, .driver = cases[i].driver,
				 .settings = cases[i].settings, .unprivileged = true);
		struct kfdprof_sampler *first = NULL, *second = NULL;

		assert_int_equal(create(gpu, KFDPROF_SAMPLE_HOST_TRAP, 0, &first),
				 cases[i].host_trap);
		assert_int_equal(create(gpu, KFDPROF_SAMPLE_STOCHASTIC, 0, &second),
				 cases[i].stochastic);
		assert_int_equal(fake_state(0).host_trap.interval, first ? 1000 : 0);
		assert_int_equal(fake_state(0).stochastic.interval, second ? 1 << 20 : 0);
		kfdprof_sampler_destroy(first);
		kfdprof_sampler_destroy(second);
		assert_int_equal(fake_state(0).host_trap.handles + fake_state(0).stochastic.handles,
				 0);
	}
}

TEST(bad_intervals_are_refused_with_the_range)
{
	struct kfdprof_gpu *gpu = boot_gpu();
	struct kfdprof_sampler *sampler;

	assert_int_equal(create(gpu, KFDPROF_SAMPLE_STOCHASTIC, 1000, &sampler), -EINVAL);
	assert_contains(error.message, "a power of two from 256 to 2147483648 cycles");
	assert_int_equal(create(gpu, KFDPROF_SAMPLE_HOST_TRAP, BIT(32), &sampler), -EINVAL);
	assert_int_equal(create(gpu, 3, 0, &sampler), -EINVAL);
	assert_int_equal(create(boot_gpu(.machine = "rx9070xt"), 0, 511, &sampler), -EINVAL);
}

TEST(a_sampler_is_shared_even_with_a_tool_that_fills_every_field)
{
	struct kfdprof_gpu *gpu = boot_gpu();
	auto_close int kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	uint64_t info[] = { 250, 1, UINT64_MAX, 0, 1 };
	uint64_t args[] = { (uintptr_t)info, BIT(32) | 1, fake_state(0).gpu_id, 0 };
	struct kfdprof_sampler *same, *any;
	struct kfdprof_sample_format format;

	assert_int_equal(ioctl(kfd, 0xc0204b85, args), 0);
	assert_ok(kfdprof_sampler_query(gpu, KFDPROF_SAMPLE_HOST_TRAP, &format, &error), error);
	assert_int_equal(format.interval_in_use, 250);
	assert_int_equal(format.interval_min, 1);
	assert_int_equal(create(gpu, 0, 500, &same), -EEXIST);
	assert_contains(error.message, "every 250 microseconds");
	assert_ok(create(gpu, 0, 250, &same), error);
	assert_ok(create(gpu, 0, 0, &any), error);
	assert_int_equal(kfdprof_sampler_interval(any), 250);
	assert_int_equal(fake_state(0).host_trap.handles, 3);
	kfdprof_sampler_destroy(same);
	kfdprof_sampler_destroy(any);
	assert_int_equal(fake_state(0).host_trap.handles, 1);
}

static int meddle(void *sampler)
{
	int err = kfdprof_sampler_stop(sampler, NULL);

	kfdprof_sampler_destroy(sampler);
	return -err;
}

TEST(start_stop_and_destroy_while_running)
{
	struct kfdprof_sampler *sampler;
	auto_close int render = -1;

	assert_ok(create(boot_gpu(), 0, 0, &sampler), error);
	assert_int_equal(kfdprof_sampler_start(sampler, NULL), -ESRCH);
	render = bind_to_first_gpu();
	assert_int_equal(kfdprof_sampler_stop(sampler, NULL), -EALREADY);
	assert_ok(kfdprof_sampler_start(sampler, &error), error);
	assert_int_equal(kfdprof_sampler_start(sampler, NULL), -EALREADY);
	assert_ok(kfdprof_sampler_stop(sampler, &error), error);
	assert_ok(kfdprof_sampler_start(sampler, &error), error);
	assert_int_equal(exit_status_of(meddle, sampler), ECHILD);
	assert_int_equal(fake_state(0).host_trap.started, 1);
	kfdprof_sampler_destroy(sampler);
	assert_int_equal(fake_state(0).host_trap.handles, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_driver_and_the_gpu_are_told_apart),
		cmocka_unit_test(bad_intervals_are_refused_with_the_range),
		cmocka_unit_test(a_sampler_is_shared_even_with_a_tool_that_fills_every_field),
		cmocka_unit_test(start_stop_and_destroy_while_running),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
