// SPDX-License-Identifier: MIT
/* What `kfdprof trace --dry-run` would send, against the streams that aqlprofile builds. */
#include <glob.h>
#include <libgen.h>

#include "tests/support/pm4_effects.h"

static const char *machine_like(const char *folder)
{
	static const char *const models[][2] = {
		{ "gfx90a", "mi210" },	{ "gfx942", "mi300x" },	    { "gfx942-cpx", "mi300x-cpx" },
		{ "gfx950", "mi355x" }, { "gfx1100", "rx7900xtx" }, { "gfx1201", "rx9070xt" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(folder, models[i][0]))
			return models[i][1];
	fail_msg("no machine for %s", folder);
	return NULL;
}

/* The second line of a stream has its settings, as NAME=VALUE. */
static const char *setting(const char *stream, const char *name)
{
	const char *value = strstr(stream, text_of("%s=", name));

	assert_non_null(value);
	value += strlen(name) + 1;
	return text_of("%.*s", (int)strcspn(value, " \n"), value);
}

static void check_case(const char *start_path)
{
	const char *text = read_whole_file(start_path, NULL);
	int stem = (int)(strlen(start_path) - strlen("start.txt"));
	struct outcome ours = run_shell(
		"fakekfd --machine %s --gpus 1 -- kfdprof trace --dry-run --target-cu %s --se-mask %s --buffer-size %s",
		machine_like(basename(dirname(text_of("%s", start_path)))),
		setting(text, "target_cu"), setting(text, "se_mask"), setting(text, "buffer_size"));
	static const char *const sections[] = { "start", "stop" };

	assert_exit(ours, 0);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct kfdprof_stream mine = pm4_parse_section(ours.out, sections[i]);
		struct kfdprof_stream theirs =
			pm4_load(text_of("%.*s%s.txt", stem, start_path, sections[i]));

		assert_same_effects(&mine, &theirs);
	}
}

TEST(every_case_has_the_register_effects_of_amds)
{
	glob_t cases;

	assert_int_equal(glob(reference_path("pm4/*/att_*.start.txt"), 0, NULL, &cases), 0);
	for (size_t i = 0; i < cases.gl_pathc; i++)
		check_case(cases.gl_pathv[i]);
	globfree(&cases);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_case_has_the_register_effects_of_amds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
