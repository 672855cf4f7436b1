/* SPDX-License-Identifier: MIT */
/*
 * The ROCm that this run of the tests uses (tests/rocm/rocm.mk). A test that calls HSA itself adds
 * $(ROCR_LIBS) to its TEST_LIBS.
 */
#pragma once

#include "tests/support/test.h"

/* ROCr's own minor version, in each ROCm release. */
enum rocr_version {
	ROCR_OF_ROCM_5_2 = 5,
	ROCR_OF_ROCM_6_3 = 14,
	ROCR_OF_ROCM_7_0 = 18,
};

unsigned int rocr_version(void);
bool have_hip(void);

/* Whether that ROCr runs the GPUs of a built-in machine. */
bool rocr_knows(const char *machine);

/* These skip the test, saying why. */
#define need_rocr(version)                                                     \
	do {                                                                   \
		if (rocr_version() < (version))                                \
			skip_because("needs a newer ROCm than the one found"); \
	} while (0)
#define need_hip()                                 \
	do {                                       \
		if (!have_hip())                   \
			skip_because("needs HIP"); \
	} while (0)

/* The programs in tests/clients; see their --help. They need no environment to find their ROCm. */
#define hsa_app() build_path("tests/clients/hsa_app")
#define hip_app() build_path("tests/clients/hip_app")
#define system_hsa_app() build_path("tests/clients/hsa_app_system") /* Debian's knows mi210 */

/* tests/kernels/kernels.cl, built for a target such as "gfx942". */
#define kernels_path(target) build_path("tests/kernels/%s.hsaco", target)

/* A shell command that runs someone else's program, given by its path, on that ROCm. */
#define on_rocm(path) text_of("%s %s", required_env("TEST_ROCM_RUN"), path)
