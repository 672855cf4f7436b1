// SPDX-License-Identifier: MIT
#include "tests/libkfdprof/counters/definitions.h"

char *yaml_counter(const char *name, const char *expression)
{
	return text_of(
		"  - {name: %s, definitions: [{architectures: [gfx942], expression: \"%s\"}]}\n",
		name, expression);
}

struct kfdprof_defs *built_in_defs(void)
{
	struct kfdprof_error error;
	struct kfdprof_defs *defs;

	assert_ok(kfdprof_defs_create(&defs, &error), error);
	return defs;
}

int load_text(struct kfdprof_defs *defs, const char *yaml, struct kfdprof_error *error)
{
	static const char *path;

	path = path ?: text_of("%s/user.yaml", scratch_dir());
	write_text_file(path, yaml);
	return kfdprof_defs_load(defs, path, error);
}
