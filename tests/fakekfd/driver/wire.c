// SPDX-License-Identifier: MIT
#include "tests/fakekfd/driver/wire.h"

#include <sys/ioctl.h>
#include <sys/prctl.h>

int kfd = -1;
const uint64_t read_only[64] = { 1 };
static unsigned long profiler;

void start_machine(struct fakekfd_opts opts)
{
	const char *driver = opts.driver ?: "dkms-1.22";
	struct kfdprof_error error;

	close_descriptor(&kfd);
	assert_ok(fakekfd_reset(&opts, &error), error);
	kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	assert_true(kfd >= 0);
	profiler = strstr(driver, "mainline") ? PROFILER_M
		   : strstr(driver, "1.23")   ? PROFILER_D
					      : PROFILER_D_OLD;
}

int call(int fd, unsigned long request, void *args)
{
	int result = ioctl(fd, request, args);

	assert_true(result == 0 || result == -1);
	return result ? errno : 0;
}

static int profile(uint32_t op, uint32_t first, uint32_t second, uint32_t third)
{
	uint32_t mainline[4] = { op, first, second, third };
	uint32_t dkms[10] = { op, 0, first, second, third };

	return call(kfd, profiler, profiler == PROFILER_M ? mainline : dkms);
}

int pmc(uint32_t id, uint32_t lock, uint32_t perfcount_enable)
{
	return profile(0, id, lock, perfcount_enable);
}

int ptl(uint32_t id, uint32_t enable)
{
	return profile(3, id, enable, 0);
}

int open_render(unsigned int gpu)
{
	int fd = open(text_of("/dev/dri/renderD%u", fake_state(gpu).render_minor),
		      O_RDWR | O_CLOEXEC);

	assert_true(fd >= 0);
	return fd;
}

void acquire_vm(unsigned int gpu)
{
	auto_close int render = open_render(gpu);

	assert_int_equal(call(kfd, 0x40084b15, (uint32_t[]){ render, gpu_id(gpu) }), 0);
}

const char *show(const char *path)
{
	char *text = read_whole_file(path, NULL);

	assert_true(*text && text[strlen(text) - 1] == '\n');
	return strsep(&text, "\n");
}

int store(const char *path, const char *value)
{
	auto_close int fd = open(path, O_WRONLY | O_TRUNC);

	return fd < 0 || write(fd, value, strlen(value)) < 0 ? errno : 0;
}

struct other start_other(int (*body)(void))
{
	struct other other;
	int channel[2];

	assert_int_equal(pipe(channel), 0);
	other.pid = fork();
	if (!other.pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		close(kfd);
		kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
		other.result = body();
		while (write(channel[1], &other.result, sizeof(int)) > 0)
			pause();
		_exit(1);
	}
	close(channel[1]);
	assert_int_equal(read(channel[0], &other.result, sizeof(int)), sizeof(int));
	close(channel[0]);
	return other;
}

void kill_other(struct other other)
{
	assert_int_equal(kill(other.pid, SIGKILL), 0);
	assert_int_equal(waitpid(other.pid, NULL, 0), other.pid);
}

int in_other(int (*body)(void))
{
	struct other other = start_other(body);

	kill_other(other);
	return other.result;
}
