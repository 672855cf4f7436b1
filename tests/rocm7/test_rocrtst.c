// SPDX-License-Identifier: MIT
/* AMD's own suite for ROCr, on the fake. ROCRTST_SLOW=1 adds the cases that take minutes. */
#include <fnmatch.h>
#include <sched.h>

#include "tests/support/rocm.h"

/* Where Debian puts it. */
#define FOLDER "usr/libexec/rocm/libhsa-runtime64-tests"

static const char *const beyond_the_fake[] = {
	/* These check what a shader has computed. */
	"*.Test_Example",
	"*.MemoryAccessTests",
	"*.MemoryAccessCoherent",
	"*.GroupMemoryAllocationTest",
	"*.Memory_Atomic_*",
	"*.SvmMemory_Basic_Test",
	"*.VirtMemory_Access_Test",
	/* IPC, and dma-buf through KFD or between processes. */
	"*.IPC",
	"*.MemoryAllocateContiguousTest",
	"*.VirtMemory_Interprocess_Test",
	/* Switched off by AMD. */
	"*.DISABLED_*",
	NULL,
};

/* Their time goes in their own loops. The last spins four threads in lockstep: it needs four CPUs.
 */
static const char *const slow[] = {
	"*.Max_Reference_Count",
	"*.Memory_Async_Copy*",
	"*.Queue_CAS_Write_Index_ConcurrentTest",
	NULL,
};

/* ROCr creates its start-up lock unguarded, so two first calls at once can each get their own. */
static const char *const racy[] = { "*.Concurrent_Init_*", NULL };

static bool is_among(const char *const *patterns, const char *name)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

static struct outcome rocrtst(const char *wrapper, const char *arguments)
{
	const char *folder = text_of("%s/" FOLDER, required_env("TEST_ROCM"));

	return run_shell("cd %s && ROCRTST_KERNELS_PATH=%s %s %s %s", scratch_dir(), folder,
			 wrapper, on_rocm(text_of("%s/rocrtst64", folder)), arguments);
}

TEST(all_that_needs_no_shader_ipc_or_dma_buf_passes)
{
	struct outcome listing = rocrtst("", "--gtest_list_tests");
	const char *suite = "";
	unsigned int passed = 0;
	char *line;

	assert_exit(listing, 0);
	while ((line = strsep(&listing.out, "\n"))) {
		const char *name = text_of("%s%s", suite, line + strspn(line, " "));
		struct outcome outcome;

		if (line[0] != ' ')
			suite = line;
		if (line[0] != ' ' || is_among(beyond_the_fake, name) ||
		    (is_among(slow, name) && !getenv("ROCRTST_SLOW")))
			continue;
		outcome = rocrtst(is_among(racy, name) ? text_of("taskset -c %d", sched_getcpu())
						       : "",
				  text_of("--gtest_filter=%s", name));
		assert_exit(outcome, 0);
		assert_contains(outcome.out, "[  PASSED  ] 1 test.");
		passed++;
	}
	assert_true(passed >= 25);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_that_needs_no_shader_ipc_or_dma_buf_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
