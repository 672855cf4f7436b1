/* SPDX-License-Identifier: MIT */
/* The ledger in Prometheus's text format, for node_exporter's textfile collector. */
#pragma once

#include "tools/kfdprof/monitor/ledger.h"

/* Whether @path could be replaced, without touching it. */
int prometheus_check(const char *path, struct kfdprof_error *error);

/* Replaces @path in one step, so that a reader sees the old file or the new. */
int prometheus_write(const char *path, const struct ledger *ledger, bool paused,
		     struct kfdprof_error *error);
