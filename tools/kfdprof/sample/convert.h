/* SPDX-License-Identifier: MIT */
#pragma once

#include "tools/kfdprof/sample/profile.h"

/*
 * Adds one process's spool to @profile and writes its rows. @json_path may be NULL. Problems go to
 * stderr, and the profile is still completed where it can be. Returns whether there was none.
 */
bool convert_spool(struct profile *profile, const char *spool_path, const char *csv_path,
		   const char *json_path);
