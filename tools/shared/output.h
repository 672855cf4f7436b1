/* SPDX-License-Identifier: MIT */
/*
 * Output that never replaces other output. Something is called PID_NAME or, if that is taken, as
 * when hosts share the folder, HOST_PID_NAME, then HOST.2_PID_NAME and so on.
 */
#pragma once

#include <kfdprof/error.h>

/* As mkdir -p. */
int output_make_folders(const char *path, struct kfdprof_error *error);

/* Returns a descriptor to write to, or a negative errno. The caller frees *@path. */
int output_create_file(const char *folder, const char *name, char **path,
		       struct kfdprof_error *error);

/* The same for a folder of the process's own; returns 0. */
int output_create_folder(const char *folder, const char *name, char **path,
			 struct kfdprof_error *error);
