// SPDX-License-Identifier: MIT
/* The headers, the exported symbols and the installed tree, as a program that uses us sees them. */
#include "tests/support/test.h"

#define STRICT "-Wall -Wextra -Wpedantic -Werror -fsyntax-only"
/* The compiler crashes under a fake that was built with a sanitizer. */
#define NO_FAKE "unset LD_PRELOAD; "

TEST(each_header_stands_alone_in_c11_and_in_cxx)
{
	const char *include = source_path("include");

	assert_exit(run_shell(NO_FAKE "cc -std=c11 " STRICT " -I'%s' -x c '%s'/kfdprof/*.h",
			      include, include),
		    0);
	assert_exit(run_shell(NO_FAKE "c++ -std=c++11 " STRICT " -I'%s' -x c++ '%s'/kfdprof/*.h",
			      include, include),
		    0);
}

/* The sorted names of the functions that these headers, and those they include, declare. */
static char *declared_by(const char *headers)
{
	return run_shell(NO_FAKE
			 "cd '%s' && cc -E -P -I. -x c %s | grep -v '^static inline\\|^typedef' | "
			 "grep -oE '\\<(kfdprof|fakekfd)_[a-z0-9_]+\\(' | tr -d '(' | sort -u",
			 source_path("include"), headers)
		.out;
}

static char *exported_by(const char *libraries)
{
	return run_shell(
		       "cd '%s' && nm -D --defined-only %s | grep -oE '\\<(kfdprof|fakekfd|kp|fk)_[a-z0-9_]+' | sort -u",
		       build_path("lib"), libraries)
		.out;
}

TEST(the_libraries_export_what_the_headers_declare)
{
	assert_contains(exported_by("libkfdprof.so"), "kfdprof_open\n");
	assert_string_equal(exported_by("libkfdprof.so"), declared_by("kfdprof/kfdprof.h"));
	assert_string_equal(
		exported_by("libkfdprof.so libkfdprof-hsa.so libkfdprof-kmt.so libfakekfd.so"),
		declared_by("kfdprof/*.h"));
}

TEST(the_library_neither_prints_nor_exits_nor_starts_threads)
{
	struct outcome imports =
		run_shell("nm -D --undefined-only '%s'", build_path("lib/libkfdprof.so"));
	static const char *const banned[] = { " exit@",	  " abort@",  " printf@",	  " puts@",
					      " stderr@", " stdout@", " pthread_create@", " hsa_" };

	assert_contains(imports.out, " ioctl");
	for (size_t i = 0; i < ARRAY_SIZE(banned); i++)
		if (strstr(imports.out, banned[i]))
			fail_msg("libkfdprof uses%s", banned[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_header_stands_alone_in_c11_and_in_cxx),
		cmocka_unit_test(the_libraries_export_what_the_headers_declare),
		cmocka_unit_test(the_library_neither_prints_nor_exits_nor_starts_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
