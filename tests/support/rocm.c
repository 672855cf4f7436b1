// SPDX-License-Identifier: MIT
#include "tests/support/rocm.h"

unsigned int rocr_version(void)
{
	const char *version = strstr(required_env("TEST_ROCR"), ".so.1.");

	return version ? strtoul(version + strlen(".so.1."), NULL, 10) : 0;
}

bool have_hip(void)
{
	const char *library = getenv("TEST_HIP");

	return library && library[0];
}

bool rocr_knows(const char *machine)
{
	if (!strcmp(machine, "mi450") || !strcmp(machine, "mixed"))
		return false;
	if (!strcmp(machine, "mi355x"))
		return rocr_version() >= ROCR_OF_ROCM_7_0;
	return !strcmp(machine, "mi210") || rocr_version() >= ROCR_OF_ROCM_6_3;
}
