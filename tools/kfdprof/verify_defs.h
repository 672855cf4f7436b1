/* SPDX-License-Identifier: MIT */
/* The part of loading --defs that needs GPUs: the shapes of operands, and the names that exist. */
#pragma once

#include "tools/shared/counter_options.h"
#include "tools/shared/options.h"

/* Exits, giving each position, if an expression from @files is wrong for one of @gpus. */
void counter_defs_verify(struct kfdprof_defs *defs, const struct name_list *files,
			 const struct gpu_selection *gpus);
