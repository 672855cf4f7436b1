// SPDX-License-Identifier: MIT
/* Debian's own programs and libraries, which know nothing of the fake, as witnesses. */
#include <amdgpu.h>
#include <fcntl.h>
#include <hsakmt.h>
#include <xf86drm.h>

#include "tests/support/machine.h"

struct expectation {
	const char *machine, *settings;
	uint32_t gpus, device_id, simds, caches;
};

/* In a child, since libhsakmt keeps the first machine that it sees. */
static int ask_libhsakmt(void *context)
{
	const struct expectation *expected = context;
	HsaSystemProperties system;
	HsaNodeProperties node;
	uint32_t gpus = 0;

	if (hsaKmtOpenKFD() || hsaKmtAcquireSystemProperties(&system))
		return 1;
	for (uint32_t i = 0; i < system.NumNodes; i++) {
		if (hsaKmtGetNodeProperties(i, &node))
			return 2;
		if (!node.NumFComputeCores)
			continue;
		if (node.DeviceId != expected->device_id ||
		    node.NumFComputeCores != expected->simds || node.NumCaches != expected->caches)
			return 3;
		gpus++;
	}
	return gpus == expected->gpus ? 0 : 4;
}

TEST(libhsakmt)
{
	struct expectation rows[] = {
		{ "mi210", "", 1, 0x740f, 416, 217 },
		{ "mi300x", "", 1, 0x74a1, 1216, 626 },
		{ "mi308x-cpx", "", 32, 0x74a2, 80, 46 },
		{ "mi308x-cpx", "hidden=3,33", 30, 0x74a2, 80, 46 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		boot(.machine = rows[i].machine, .settings = rows[i].settings);
		assert_int_equal(exit_status_of(ask_libhsakmt, &rows[i]), 0);
	}
}

TEST(libhsakmt_on_a_trimmed_capture)
{
	const char *folder = scratch_dir();

	boot(.machine = "mi210");
	assert_exit(run_shell("cd %s && cp -r /sys/class/kfd/kfd/topology/nodes . && "
			      "rm -rf nodes/*/caches nodes/*/mem_banks nodes/*/gpu_id",
			      folder),
		    0);
	boot(.machine = folder);
	assert_int_equal(
		exit_status_of(ask_libhsakmt, &(struct expectation){ "", "", 1, 0x740f, 416, 1 }),
		0);
}

TEST(libdrm)
{
	struct amdgpu_gpu_info info;
	amdgpu_device_handle device;
	auto_close int render = -1;
	drmDevicePtr found[4];
	uint32_t major, minor;

	boot(.machine = "rx7900xtx", .gpus = 2);
	assert_int_equal(drmGetDevices2(0, found, 4), 2);
	assert_int_equal(found[0]->businfo.pci->bus + found[1]->businfo.pci->bus, 0x05 + 0x25);
	assert_int_equal(found[1]->deviceinfo.pci->device_id, 0x744c);
	render = open(found[1]->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
	drmFreeDevices(found, 2);
	assert_int_equal(amdgpu_device_initialize(render, &major, &minor, &device), 0);
	assert_int_equal(amdgpu_query_gpu_info(device, &info), 0);
	assert_int_equal(info.cu_active_number, 96);
	assert_int_equal(info.num_shader_engines, 6);
	amdgpu_device_deinitialize(device);
}

TEST(lspci)
{
	boot(.machine = "mixed");
	assert_string_equal(run_shell("lspci -Dn").out, "0000:05:00.0 1200: 1002:75c1\n"
							"0000:25:00.0 0380: 1002:740f (rev 02)\n"
							"0000:45:00.0 0300: 1002:164e (rev c1)\n");
	assert_contains(run_shell("lspci -v -s 25:00.0").out, "Aldebaran");
	assert_contains(run_shell("lspci -v -s 25:00.0").out, "Kernel driver in use: amdgpu");
	boot(.settings = "virtual_function=yes");
	assert_contains(run_shell("lspci -n").out, "1002:74b5");
}

TEST(rocm_smi)
{
	struct outcome run;

	boot(.machine = "mi210", .gpus = 2, .settings = "1:perf_level=high");
	run = run_shell("rocm-smi --showbus --showperflevel --csv");
	assert_exit(run, 0);
	assert_contains(run.out, "card0,auto,0000:05:00.0");
	assert_contains(run.out, "card1,high,0000:25:00.0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(libhsakmt), cmocka_unit_test(libhsakmt_on_a_trimmed_capture),
		cmocka_unit_test(libdrm),    cmocka_unit_test(lspci),
		cmocka_unit_test(rocm_smi),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
