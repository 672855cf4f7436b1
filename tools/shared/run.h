/* SPDX-License-Identifier: MIT */
/*
 * How kfdprof and its library inside APP talk. Settings go down in the environment. Reports come
 * back as tab-separated fields, in one file for each process, in a folder under the output
 * folder: that reaches processes on other hosts too.
 */
#pragma once

#define RUN_SETTING_PREFIX "KFDPROF_RUN_"

/* Reports that the launcher itself acts on. */
#define RUN_REPORT_FAILED "failed"
#define RUN_REPORT_FILE "file"	     /* and a path */
#define RUN_REPORT_CAVEATS "caveats" /* and a mask of enum kfdprof_caveat */
