/* SPDX-License-Identifier: MIT */
/* What the holds offer each other, claims and probing, beyond the public API. */
#pragma once

#include <kfdprof/hold.h>

#include "libkfdprof/kfd/process.h"

/* Whether this driver has a lock that is safe to take. Return: 0, -ENOTTY or -EDEADLK. */
int kp_lock_check_driver(const struct kp_driver *driver, struct kfdprof_error *error);

/* Turns the kernel's answer to a lock request into ours. */
int kp_lock_explain(const struct kfdprof_gpu *gpu, int answer, struct kfdprof_error *error);

/* The same for PTL_CONTROL. */
int kp_ptl_explain(const struct kfdprof_gpu *gpu, int answer, struct kfdprof_error *error);

/* A process's turn at one partition's counter and trace registers. */
extern const struct kp_hold_type kp_turn;

/* Whether another process has the turn, found without taking it. @render_fd is the GPU's. */
bool kp_turn_is_taken(const struct kfdprof_gpu *gpu, int render_fd);
