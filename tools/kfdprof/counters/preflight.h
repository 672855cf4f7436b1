/* SPDX-License-Identifier: MIT */
/* Finding out what cannot work before APP runs. */
#pragma once

#include "tools/kfdprof/counters/jobs.h"
#include "tools/shared/options.h"

/*
 * Sets job->passes to the most that any of @gpus needs, and warns of counters that some lack.
 * Returns false, having said why, if there is a counter that none has.
 */
bool preflight_job(struct job *job, struct kfdprof_defs *defs, const struct gpu_selection *gpus,
		   bool multi_pass);

/* Returns false, having said why, if every one of @gpus has firmware that counting can reset. */
bool preflight_firmware(const struct gpu_selection *gpus);
