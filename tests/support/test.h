/* SPDX-License-Identifier: MIT */
/* What every test program includes. Linked from tests/support as needed. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <kfdprof/error.h>

#include "common/util.h"

/* Defines a cmocka test that has no use for its state. */
#define TEST(name) static void name(void **state unused_arg)

/* Fails with the library's own explanation unless @call, which was given &@error, returns 0. */
#define assert_ok(call, error)                                                     \
	do {                                                                       \
		int returned_ = (call);                                            \
		if (returned_)                                                     \
			fail_msg("%s: %d: %s", #call, returned_, (error).message); \
	} while (0)

#define assert_contains(text, part)                                  \
	do {                                                         \
		const char *text_ = (text), *part_ = (part);         \
		if (!strstr(text_, part_))                           \
			fail_msg("no \"%s\" in:\n%s", part_, text_); \
	} while (0)

/* A skip is named in the summary, and fails the run in CI. */
#define skip_because(reason)                            \
	do {                                            \
		print_message("skipped: %s\n", reason); \
		skip();                                 \
	} while (0)

/* Formats a string that lives until the program exits. */
printf_like(1, 2) char *text_of(const char *format, ...);

/* Paths under the build folder, the source tree and the reference data. */
#define build_path(...) text_of("%s/%s", required_env("TEST_BUILD"), text_of(__VA_ARGS__))
#define source_path(...) text_of("%s/%s", required_env("TEST_SOURCE"), text_of(__VA_ARGS__))
#define reference_path(...) text_of("%s/%s", required_env("REFERENCE"), text_of(__VA_ARGS__))
const char *required_env(const char *name);

/* A new empty folder, removed at exit. */
const char *scratch_dir(void);

/* A whole file, gunzipped if need be and NUL-terminated; lives until exit. @size may be NULL. */
char *read_whole_file(const char *path, size_t *size);

/* Creates the folders above @path too. */
void write_whole_file(const char *path, const void *data, size_t size);
#define write_text_file(path, text) write_whole_file(path, text, strlen(text))

struct outcome {
	int status; /* as the shell gives it: 128 + n after signal n */
	char *out;  /* both live until exit */
	char *err;
};

/* Runs a shell command with the built programs first on PATH. */
printf_like(1, 2) struct outcome run_shell(const char *format, ...);

#define assert_exit(result, expected)                                                       \
	do {                                                                                \
		struct outcome got_ = (result);                                             \
		if (got_.status != (expected))                                              \
			fail_msg("exit status %d:\n%s%s", got_.status, got_.out, got_.err); \
	} while (0)

/* SplitMix64: seeded, so a property test fails the same way every time. */
static inline uint64_t random_next(uint64_t *seed)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15;

	z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
	z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
	return z ^ (z >> 31);
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_next(seed) % limit;
}

unsigned int occurrences(const char *text, const char *part);
