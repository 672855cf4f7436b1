// SPDX-License-Identifier: MIT
/* The library's arrival in a process. */
#include <dlfcn.h>

#include "fakekfd/libc/libc.h"

__attribute__((no_sanitize_address)) void *fk_next_definition(const char *name)
{
	void *next = dlsym(RTLD_NEXT, name);

	/* Linked after libc, as by dlopen(), the wrappers see only this library's own calls. */
	return next ?: dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), name);
}

/* Early, so that children find the run in their environment. */
__attribute__((constructor)) static void arrive(void)
{
	fk_find_run();
}

/* Asks as the program would, since a library that comes after libc is never called. */
fk_export bool fakekfd_active(void)
{
	__typeof__(readlink) *programs_readlink = dlsym(RTLD_DEFAULT, "readlink");
	char target[16];

	return fk_find_run() && programs_readlink &&
	       programs_readlink(FK_PRESENCE_PATH, target, sizeof(target)) > 0;
}

/* GCC's AddressSanitizer otherwise refuses to start behind a preloaded library. */
const char *__asan_default_options(void);
fk_export __attribute__((no_sanitize_address)) const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
