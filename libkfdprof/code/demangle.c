// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include <kfdprof/code.h>

#include "common/util.h"

/*
 * Before GCC 13 the demangler lacks the 16-bit floats that GPU kernels are full of. They go through
 * it as decimal floats, which no GPU has, and which like them are not numbered for substitution.
 */
static const struct {
	const char *mangled, *mangled_stand_in, *stand_in, *name;
} new_types[] = {
	{ "DF16_", "Dd", "decimal64", "_Float16" },
	{ "DF16b", "Df", "decimal32", "__bf16" },
};

/* In place, so @with must not be the longer. */
static void replace_at(char *at, const char *what, const char *with)
{
	const char *rest = at + strlen(what);

	memmove(mempcpy(at, with, strlen(with)), rest, strlen(rest) + 1);
}

static void hide_new_types(char *mangled)
{
	for (size_t i = 0; i < ARRAY_SIZE(new_types); i++)
		for (char *at = mangled; (at = strstr(at, new_types[i].mangled));)
			replace_at(at, new_types[i].mangled, new_types[i].mangled_stand_in);
}

static void restore_new_types(char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(new_types); i++)
		for (char *at = text; (at = strstr(at, new_types[i].stand_in));)
			replace_at(at, new_types[i].stand_in, new_types[i].name);
}

/* Loaded on first use, so that a C program pays for the C++ runtime only if it meets C++. */
static char *demangle(const char *mangled)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
	char *(*cxa_demangle)(const char *, char *, size_t *, int *);
	char *text = NULL;

	if (!library)
		return NULL;
	cxa_demangle = dlsym(library, "__cxa_demangle");
	if (cxa_demangle)
		text = cxa_demangle(mangled, NULL, NULL, NULL);
	dlclose(library);
	return text;
}

static char *demangle_with_new_types(const char *mangled)
{
	auto_free char *disguised = strdup(mangled);
	char *text;

	if (!disguised)
		return NULL;
	hide_new_types(disguised);
	text = strcmp(disguised, mangled) != 0 ? demangle(disguised) : NULL;
	if (text)
		restore_new_types(text);
	return text ?: demangle(mangled);
}

char *kfdprof_demangle(const char *name)
{
	const char *dot = strrchr(name, '.');
	char *bare =
		strndup(name, dot && strcmp(dot, ".kd") == 0 ? (size_t)(dot - name) : strlen(name));
	char *text;

	if (!bare || strncmp(bare, "_Z", 2) != 0)
		return bare;
	text = demangle_with_new_types(bare);
	if (!text)
		return bare;
	free(bare);
	return text;
}
