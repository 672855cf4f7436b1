/* SPDX-License-Identifier: MIT */
#pragma once

#include <kfdprof/error.h>

/* Takes in FAKEKFD_DURATIONS. Returns 0 or -EINVAL. */
int fk_read_durations(struct kfdprof_error *error);
