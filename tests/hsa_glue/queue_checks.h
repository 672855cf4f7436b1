/* SPDX-License-Identifier: MIT */
/* What every implementation of <kfdprof/queue.h> must do. */
#pragma once

#include <kfdprof/queue.h>

void check_queue(struct kfdprof_queue *queue);
