// SPDX-License-Identifier: MIT
#include <glob.h>

#include "tests/support/llvm.h"

TEST(lengths_are_llvms_in_every_real_code_object)
{
	size_t count = 0;
	glob_t found;

	assert_int_equal(glob(reference_path("att/*/*/*.hsaco"), 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		size_t walked = assert_lengths_agree(found.gl_pathv[i]);

		assert_true(walked > 0);
		count += walked;
	}
	print_message("%zu instructions in %zu code objects\n", count, found.gl_pathc);
	globfree(&found);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lengths_are_llvms_in_every_real_code_object),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
